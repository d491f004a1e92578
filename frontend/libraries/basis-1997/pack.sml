structure Pack32Big = PackWord32Big
structure Pack32Little = PackWord32Little
