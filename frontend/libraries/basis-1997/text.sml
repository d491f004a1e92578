structure String = struct open String structure Char = Char end
structure Substring = struct open Substring structure String = String val all = full end
