structure AtomSet = OrderedSet (struct type ord_key = Atom.atom val compare = Atom.compare end)
structure AtomRedBlackSet = AtomSet
structure AtomBinarySet = AtomSet
