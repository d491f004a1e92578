structure BackTrackEngine = Engine (val keepsGroups = true val anchorsAtLines = false)
structure DfaEngine = Engine (val keepsGroups = false val anchorsAtLines = false)
structure ThompsonEngine = Engine (val keepsGroups = false val anchorsAtLines = true)
