structure Int = Int64
