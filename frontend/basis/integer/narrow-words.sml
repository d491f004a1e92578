(* The widths that programs seldom use. They share a file, and so are elaborated together. *)

structure Word1 = NarrowWord (
  type t = word1 val wordSize = 1 val bits : int64 = 1 val maximum : t = 0wx1)

structure Word2 = NarrowWord (
  type t = word2 val wordSize = 2 val bits : int64 = 2 val maximum : t = 0wx3)

structure Word3 = NarrowWord (
  type t = word3 val wordSize = 3 val bits : int64 = 3 val maximum : t = 0wx7)

structure Word4 = NarrowWord (
  type t = word4 val wordSize = 4 val bits : int64 = 4 val maximum : t = 0wxF)

structure Word5 = NarrowWord (
  type t = word5 val wordSize = 5 val bits : int64 = 5 val maximum : t = 0wx1F)

structure Word6 = NarrowWord (
  type t = word6 val wordSize = 6 val bits : int64 = 6 val maximum : t = 0wx3F)

structure Word7 = NarrowWord (
  type t = word7 val wordSize = 7 val bits : int64 = 7 val maximum : t = 0wx7F)

structure Word9 = NarrowWord (
  type t = word9 val wordSize = 9 val bits : int64 = 9 val maximum : t = 0wx1FF)

structure Word10 = NarrowWord (
  type t = word10 val wordSize = 10 val bits : int64 = 10 val maximum : t = 0wx3FF)

structure Word11 = NarrowWord (
  type t = word11 val wordSize = 11 val bits : int64 = 11 val maximum : t = 0wx7FF)

structure Word12 = NarrowWord (
  type t = word12 val wordSize = 12 val bits : int64 = 12 val maximum : t = 0wxFFF)

structure Word13 = NarrowWord (
  type t = word13 val wordSize = 13 val bits : int64 = 13 val maximum : t = 0wx1FFF)

structure Word14 = NarrowWord (
  type t = word14 val wordSize = 14 val bits : int64 = 14 val maximum : t = 0wx3FFF)

structure Word15 = NarrowWord (
  type t = word15 val wordSize = 15 val bits : int64 = 15 val maximum : t = 0wx7FFF)

structure Word17 = NarrowWord (
  type t = word17 val wordSize = 17 val bits : int64 = 17 val maximum : t = 0wx1FFFF)

structure Word18 = NarrowWord (
  type t = word18 val wordSize = 18 val bits : int64 = 18 val maximum : t = 0wx3FFFF)

structure Word19 = NarrowWord (
  type t = word19 val wordSize = 19 val bits : int64 = 19 val maximum : t = 0wx7FFFF)

structure Word20 = NarrowWord (
  type t = word20 val wordSize = 20 val bits : int64 = 20 val maximum : t = 0wxFFFFF)

structure Word21 = NarrowWord (
  type t = word21 val wordSize = 21 val bits : int64 = 21 val maximum : t = 0wx1FFFFF)

structure Word22 = NarrowWord (
  type t = word22 val wordSize = 22 val bits : int64 = 22 val maximum : t = 0wx3FFFFF)

structure Word23 = NarrowWord (
  type t = word23 val wordSize = 23 val bits : int64 = 23 val maximum : t = 0wx7FFFFF)

structure Word24 = NarrowWord (
  type t = word24 val wordSize = 24 val bits : int64 = 24 val maximum : t = 0wxFFFFFF)

structure Word25 = NarrowWord (
  type t = word25 val wordSize = 25 val bits : int64 = 25 val maximum : t = 0wx1FFFFFF)

structure Word26 = NarrowWord (
  type t = word26 val wordSize = 26 val bits : int64 = 26 val maximum : t = 0wx3FFFFFF)

structure Word27 = NarrowWord (
  type t = word27 val wordSize = 27 val bits : int64 = 27 val maximum : t = 0wx7FFFFFF)

structure Word28 = NarrowWord (
  type t = word28 val wordSize = 28 val bits : int64 = 28 val maximum : t = 0wxFFFFFFF)

structure Word29 = NarrowWord (
  type t = word29 val wordSize = 29 val bits : int64 = 29 val maximum : t = 0wx1FFFFFFF)

structure Word30 = NarrowWord (
  type t = word30 val wordSize = 30 val bits : int64 = 30 val maximum : t = 0wx3FFFFFFF)
