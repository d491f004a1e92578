(* For each type of C, the functor that picks the value for its width. *)

functor C_SChar_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt8 end
functor C_UChar_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord8 end
functor C_SShort_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt16 end
functor C_UShort_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord16 end
functor C_SInt_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt32 end
functor C_UInt_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord32 end
functor C_SLong_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt64 end
functor C_ULong_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord64 end
functor C_SLongLong_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt64 end
functor C_ULongLong_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord64 end
functor C_Float_ChooseRealN (A : CHOOSE_REALN_ARG) = struct val f = A.fReal32 end
functor C_Double_ChooseRealN (A : CHOOSE_REALN_ARG) = struct val f = A.fReal64 end
functor C_Size_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord64 end
functor C_Ptrdiff_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt64 end
functor C_Intmax_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt64 end
functor C_Intptr_ChooseIntN (A : CHOOSE_INTN_ARG) = struct val f = A.fInt64 end
functor C_UIntmax_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord64 end
functor C_UIntptr_ChooseWordN (A : CHOOSE_WORDN_ARG) = struct val f = A.fWord64 end
