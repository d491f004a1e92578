structure WordArray2 = Word64Array2
