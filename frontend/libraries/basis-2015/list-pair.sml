signature LIST_PAIR =
sig
  include LIST_PAIR

  val appi : (int * 'a * 'b -> unit) -> 'a list * 'b list -> unit
  val appiEq : (int * 'a * 'b -> unit) -> 'a list * 'b list -> unit
  val mapi : (int * 'a * 'b -> 'c) -> 'a list * 'b list -> 'c list
  val mapiEq : (int * 'a * 'b -> 'c) -> 'a list * 'b list -> 'c list
  val mapPartial : ('a * 'b -> 'c option) -> 'a list * 'b list -> 'c list
  val mapPartialEq : ('a * 'b -> 'c option) -> 'a list * 'b list -> 'c list
  val mapPartiali : (int * 'a * 'b -> 'c option) -> 'a list * 'b list -> 'c list
  val mapPartialiEq : (int * 'a * 'b -> 'c option) -> 'a list * 'b list -> 'c list
  val foldli : (int * 'a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val foldliEq : (int * 'a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val foldri : (int * 'a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val foldriEq : (int * 'a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val unzipMap : ('a -> 'b * 'c) -> 'a list -> 'b list * 'c list
  val unzipMapi : (int * 'a -> 'b * 'c) -> 'a list -> 'b list * 'c list
  val find : ('a * 'b -> bool) -> 'a list * 'b list -> ('a * 'b) option
  val findi : (int * 'a * 'b -> bool) -> 'a list * 'b list -> (int * 'a * 'b) option
end

structure ListPair : LIST_PAIR =
struct
  open ListPair

  fun flat (i, (x, y)) = (i, x, y)
  fun step f (i, (x, y), result) = f (i, x, y, result)

  fun appi f = IndexedLists.appi (f o flat) o zip
  fun appiEq f = IndexedLists.appi (f o flat) o zipEq
  fun mapi f = IndexedLists.mapi (f o flat) o zip
  fun mapiEq f = IndexedLists.mapi (f o flat) o zipEq
  fun mapPartial f = List.mapPartial f o zip
  fun mapPartialEq f = List.mapPartial f o zipEq
  fun mapPartiali f = IndexedLists.mapPartiali (f o flat) o zip
  fun mapPartialiEq f = IndexedLists.mapPartiali (f o flat) o zipEq
  fun foldli f seed = IndexedLists.foldli (step f) seed o zip
  fun foldliEq f seed = IndexedLists.foldli (step f) seed o zipEq
  fun foldri f seed = IndexedLists.foldri (step f) seed o zip
  fun foldriEq f seed = IndexedLists.foldri (step f) seed o zipEq
  fun unzipMap f = unzip o List.map f
  fun unzipMapi f = unzip o IndexedLists.mapi f
  fun find test = List.find test o zip
  fun findi test = Option.map flat o IndexedLists.findi (test o flat) o zip
end
