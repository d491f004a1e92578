structure Int : INTEGER = IntInf
