signature GRAPH_SCC =
sig
  structure Nd : ORD_KEY
  type node = Nd.ord_key
  datatype component = SIMPLE of node | RECURSIVE of node list

  val topOrder : {root : node, follow : node -> node list} -> component list
  val topOrder' : {roots : node list, follow : node -> node list} -> component list
end

(* Tarjan's algorithm. Components are found last first, so roots and edges are also taken last
   first, which leaves unrelated components in the order in which they were given. *)
functor GraphSCCFn (Nd : ORD_KEY) :> GRAPH_SCC where type Nd.ord_key = Nd.ord_key =
struct
  structure Nd = Nd
  structure Tree = SearchTree (Nd)
  type node = Nd.ord_key
  datatype component = SIMPLE of node | RECURSIVE of node list

  fun topOrder' {roots, follow} =
    let
      (* Each node's place in the order of discovery, until it is in a component. *)
      val places : (node, int option ref) Tree.tree ref = ref Tree.Leaf
      val unassigned = ref []
      val components = ref []

      fun earlier (SOME a, SOME b) = SOME (Int.min (a, b))
        | earlier (NONE, place) = place
        | earlier (place, NONE) = place

      fun takeFrom (first, members) =
        case !unassigned of
          [] => members
        | (node, place) :: rest =>
            ( unassigned := rest
            ; place := NONE
            ; if place = first then node :: members else takeFrom (first, node :: members) )

      (* The earliest unassigned node that these lead to. *)
      fun visitAll nodes = foldr (fn (node, low) => earlier (visit node, low)) NONE nodes

      and visit node =
        case Tree.find (!places, node) of
          SOME place => !place
        | NONE =>
            let
              val number = Tree.numItems (!places)
              val place = ref (SOME number)
              fun finish component =
                (components := component (takeFrom (place, [])) :: !components; NONE)
            in
              places := Tree.insert (!places, node, place);
              unassigned := (node, place) :: !unassigned;
              case visitAll (follow node) of
                NONE => finish (SIMPLE o hd)
              | SOME low => if low < number then SOME low else finish RECURSIVE
            end
    in
      ignore (visitAll roots); !components
    end

  fun topOrder {root, follow} = topOrder' {roots = [root], follow = follow}
end
