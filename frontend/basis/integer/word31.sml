structure Word31 = NarrowWord (
  type t = word31 val wordSize = 31 val bits : int64 = 31 val maximum : t = 0wx7FFFFFFF)
