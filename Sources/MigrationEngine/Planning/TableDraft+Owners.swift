import StoreAPI
import Wording

extension TableDraft {
  var ownerHazards: [Hazard] {
    guard let owner = record.ownerColumn, record.rewrittenColumns.contains(owner) else { return [] }
    return [
      .blocker(
        .keyColumn, owner, .always, "names each row's owner, so it has to stay readable",
        remedy: "take it out of `fields`, or name another column in `key_per`")
    ]
  }

  var ownerlessRows: [Suspicion] {
    guard let owner = record.ownerColumn else { return [] }
    let holdsValue = startingFields.compactMap(field).filter { table[column: $0.column] != nil }.map { field in
      "(\(SQLText.quote(field.column)) IS NOT NULL\(field.condition.map { " AND \(SQLText.enclose($0))" } ?? ""))"
    }
    guard !holdsValue.isEmpty else { return [] }
    return [
      Suspicion(
        where: "(\(SQLText.quote(owner)) IS NULL AND (\(holdsValue.joined(separator: " OR "))))",
        .blocker(
          .noOwner, owner, .always, "is NULL in rows that have a value to encrypt, so no key is theirs",
          remedy: "give them an owner, or leave them out with `when: \(owner) IS NOT NULL`"))
    ]
  }
}
