import StoreAPI

extension TableFacts {
  func hazards(mayActAsReplica: () throws -> Bool) rethrows -> [Hazard] {
    try tableHazards(mayActAsReplica) + columnHazards + retypingHazards + codeHazards + columnUses + rowFilters
      + readerHazards + unprovenKeys + changedCollations.map(\.hazard)
  }

  var suspicions: [Suspicion] {
    unprovenChecks + unprovenNotNulls + brokenReferences + filledSearchVectors + looseCollations
  }

  /// As it stands in a remedy.
  var name: String { table.name.sql }
}
