structure Int = Int32
