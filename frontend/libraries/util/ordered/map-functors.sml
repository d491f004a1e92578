functor RedBlackMapFn (Key : ORD_KEY) = OrderedMap (Key)
functor BinaryMapFn (Key : ORD_KEY) = OrderedMap (Key)
functor SplayMapFn (Key : ORD_KEY) = OrderedMap (Key)
functor ListMapFn (Key : ORD_KEY) = OrderedMap (Key)
