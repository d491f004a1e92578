signature PROP_LIST =
sig
  type holder

  val newHolder : unit -> holder
  val clearHolder : holder -> unit
  val hasProps : holder -> bool
  val sameHolder : holder * holder -> bool
  val newProp :
    ('a -> holder) * ('a -> 'b)
    -> {peekFn : 'a -> 'b option, getFn : 'a -> 'b, setFn : 'a * 'b -> unit, clrFn : 'a -> unit}
  val newFlag : ('a -> holder) -> {getFn : 'a -> bool, setFn : 'a * bool -> unit}
end

structure PropList :> PROP_LIST =
struct
  (* Each property has an exception constructor of its own. *)
  type holder = exn list ref

  fun newHolder () : holder = ref []
  fun clearHolder (holder : holder) = holder := []
  fun hasProps (holder : holder) = not (null (!holder))
  fun sameHolder (one : holder, other) = one = other

  fun newProp (holderOf : 'a -> holder, initial : 'a -> 'b) =
    let
      exception Property of 'b

      fun search [] = NONE
        | search (Property value :: _) = SOME value
        | search (_ :: rest) = search rest

      fun others holder = List.filter (fn Property _ => false | _ => true) (!holder)
      fun peek owner = search (!(holderOf owner))
      fun clear owner = let val holder = holderOf owner in holder := others holder end
      fun set (owner, value) =
        let val holder = holderOf owner in holder := Property value :: others holder end

      fun get owner =
        case peek owner of
          SOME value => value
        | NONE => let val value = initial owner in set (owner, value); value end
    in
      {peekFn = peek, getFn = get, setFn = set, clrFn = clear}
    end

  fun newFlag holderOf =
    let
      val {peekFn, setFn, clrFn, ...} = newProp (holderOf, ignore)
      fun set (owner, isSet) = if isSet then setFn (owner, ()) else clrFn owner
    in
      {getFn = isSome o peekFn, setFn = set}
    end
end
