signature SPLAY_TREE =
sig
  datatype 'a splay = SplayObj of {value : 'a, left : 'a splay, right : 'a splay} | SplayNil

  val splay : ('a -> order) * 'a splay -> order * 'a splay
  val join : 'a splay * 'a splay -> 'a splay
end

structure SplayTree : SPLAY_TREE =
struct
  datatype 'a splay = SplayObj of {value : 'a, left : 'a splay, right : 'a splay} | SplayNil

  fun node (left, value, right) = SplayObj {left = left, value = value, right = right}

  (* A step down from a node: its value, and the side that was not entered. *)
  datatype 'a step = Left of 'a * 'a splay | Right of 'a splay * 'a

  (* Rotates the node at the end of a path to the root, two steps at a time. *)
  fun lift (l, x, r, path) =
    case path of
      [] => node (l, x, r)
    | [Left (p, a)] => node (l, x, node (r, p, a))
    | [Right (a, p)] => node (node (a, p, l), x, r)
    | Left (p, a) :: Left (g, b) :: path => lift (l, x, node (r, p, node (a, g, b)), path)
    | Right (a, p) :: Right (b, g) :: path => lift (node (node (b, g, a), p, l), x, r, path)
    | Left (p, a) :: Right (b, g) :: path => lift (node (b, g, l), x, node (r, p, a), path)
    | Right (a, p) :: Left (g, b) :: path => lift (node (a, p, l), x, node (r, g, b), path)

  (* `locate` says how a value compares with the one that is wanted. *)
  fun splay (_, SplayNil) = (GREATER, SplayNil)
    | splay (locate, SplayObj root) =
        let
          fun descend ({left, value, right}, path) =
            case (locate value, left, right) of
              (GREATER, SplayObj next, _) => descend (next, Left (value, right) :: path)
            | (LESS, _, SplayObj next) => descend (next, Right (left, value) :: path)
            | (order, _, _) => (order, lift (left, value, right, path))
        in
          descend (root, [])
        end

  fun join (front, back) =
    case splay (fn _ => GREATER, back) of
      (_, SplayObj {value, right, ...}) => node (front, value, right)
    | (_, SplayNil) => front
end
