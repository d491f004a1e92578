structure RealArray2 = Real32Array2
