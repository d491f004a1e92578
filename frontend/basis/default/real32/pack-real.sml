structure PackRealBig = PackReal32Big
structure PackRealLittle = PackReal32Little
structure PackRealHost = PackReal32Host
