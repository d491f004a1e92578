structure IntArray2 = Int64Array2
