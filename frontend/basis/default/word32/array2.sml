structure WordArray2 = Word32Array2
