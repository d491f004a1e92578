structure IntArray2 = IntInfArray2
