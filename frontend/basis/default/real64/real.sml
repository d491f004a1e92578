structure Real = Real64
structure Math = Real.Math
