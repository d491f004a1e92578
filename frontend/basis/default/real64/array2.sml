structure RealArray2 = Real64Array2
