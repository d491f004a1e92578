structure IntArray2 = Int32Array2
