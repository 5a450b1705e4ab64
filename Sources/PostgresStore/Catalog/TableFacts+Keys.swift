import StoreAPI
import Wording

// A NOT NULL that was added NOT VALID holds for new rows only, and a walk by that column would pass over the others.
extension TableFacts {
  /// Those that rest on such a constraint come after the others, and only if no row has a NULL there. They are kept so that a
  /// migration that has begun can end.
  func keys(on server: Server) throws -> [WalkKey] {
    let keys = indexes.compactMap { $0.walkKey(in: table) }.uniqued()
    let unproven = try keys.filter { key in
      guard !isProven(key), relation.mayWrite, !relation.hidesRows else { return false }
      let nulls = "num_nulls(\(key.names.map(SQLText.quote).joined(separator: ", "))) > 0"
      return try !server.run("SELECT EXISTS (SELECT 1 FROM \(name) WHERE \(nulls))", under: .sequential).isTrue
    }
    return keys.filter(isProven) + unproven + [PositionWindow.key(isPartitioned: relation.isPartitioned)]
  }

  /// Subscribers are told which row has changed by its old key.
  var keyColumns: [Hazard] {
    indexes.filter { $0.isPrimary || $0.isReplicaIdentity }.flatMap { index in
      let key = index.isPrimary ? "primary key" : "replica identity"
      let isStreamed =
        relation.published != nil && (index.isReplicaIdentity || !indexes.contains(where: \.isReplicaIdentity))
      return index.keyTerms.compactMap(\.column).map { column in
        guard isStreamed else { return Hazard.twinOfKey(column, in: key) }
        return .blocker(
          .keyColumn, column, .always,
          "is part of the \(key) of a published table, which would stream the old plaintext",
          remedy: "give the table a replica identity that is not sensitive, or take the column out of the policy")
      }
    }
  }

  var unprovenKeys: [Hazard] {
    let keys = indexes.compactMap { $0.walkKey(in: table) }
    guard !keys.contains(where: isProven), let key = keys.first else { return [] }
    return attributes.filter { key.names.contains($0.name) }.compactMap { attribute in
      attribute.unprovenNotNull.map {
        Hazard.blocker(
          .noUsableKey, nil, .always, "cannot be paged by \(attribute.name), whose NOT NULL is NOT VALID",
          remedy: "ALTER TABLE \(name) VALIDATE CONSTRAINT \($0)"
        ).sparing(.begunFields)
      }
    }
  }

  /// An UPDATE checks the whole row.
  var unprovenNotNulls: [Suspicion] {
    attributes.compactMap { attribute in
      attribute.unprovenNotNull.map {
        Suspicion(
          where: "num_nulls(\(SQLText.quote(attribute.name))) = 1",
          Hazard.blocker(
            .checkConstraint, nil, .always, "has rows that break \($0), and so cannot be updated",
            remedy: "change those rows, or: ALTER TABLE \(name) DROP CONSTRAINT \($0)"
          ).sparing(.begunFields))
      }
    }
  }

  private func isProven(_ key: WalkKey) -> Bool {
    !attributes.contains { key.names.contains($0.name) && $0.unprovenNotNull != nil }
  }
}
