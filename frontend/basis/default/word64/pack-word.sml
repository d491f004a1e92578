structure PackWordBig = PackWord64Big
structure PackWordLittle = PackWord64Little
structure PackWordHost = PackWord64Host
