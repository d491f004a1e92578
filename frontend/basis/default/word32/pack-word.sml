structure PackWordBig = PackWord32Big
structure PackWordLittle = PackWord32Little
structure PackWordHost = PackWord32Host
