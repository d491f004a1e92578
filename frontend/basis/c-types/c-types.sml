(* The types of C on x86-64 Linux, under the names that MLton's c-types.mlb gives them. *)

structure C_Char = struct open Int8 type t = int end
structure C_SChar = struct open Int8 type t = int end
structure C_UChar = struct open Word8 type t = word end
structure C_Short = struct open Int16 type t = int end
structure C_SShort = struct open Int16 type t = int end
structure C_UShort = struct open Word16 type t = word end
structure C_Int = struct open Int32 type t = int end
structure C_SInt = struct open Int32 type t = int end
structure C_UInt = struct open Word32 type t = word end
structure C_Long = struct open Int64 type t = int end
structure C_SLong = struct open Int64 type t = int end
structure C_ULong = struct open Word64 type t = word end
structure C_LongLong = struct open Int64 type t = int end
structure C_SLongLong = struct open Int64 type t = int end
structure C_ULongLong = struct open Word64 type t = word end
structure C_Float = struct open Real32 type t = real end
structure C_Double = struct open Real64 type t = real end
structure C_Size = struct open Word64 type t = word end
structure C_Ptrdiff = struct open Int64 type t = int end
structure C_Intmax = struct open Int64 type t = int end
structure C_Intptr = struct open Int64 type t = int end
structure C_UIntmax = struct open Word64 type t = word end
structure C_UIntptr = struct open Word64 type t = word end
