structure PackRealBig = PackReal64Big
structure PackRealLittle = PackReal64Little
structure PackRealHost = PackReal64Host
