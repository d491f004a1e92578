structure Real = Real32
structure Math = Real.Math
