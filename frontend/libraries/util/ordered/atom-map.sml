structure AtomMap = OrderedMap (struct type ord_key = Atom.atom val compare = Atom.compare end)
structure AtomRedBlackMap = AtomMap
structure AtomBinaryMap = AtomMap
