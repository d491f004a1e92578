functor RedBlackSetFn (Key : ORD_KEY) = OrderedSet (Key)
functor BinarySetFn (Key : ORD_KEY) = OrderedSet (Key)
functor SplaySetFn (Key : ORD_KEY) = OrderedSet (Key)
functor ListSetFn (Key : ORD_KEY) = OrderedSet (Key)
