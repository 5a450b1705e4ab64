import StoreAPI

// What the application's queries and drivers will notice.
extension TableFacts {
  private static let stalePlan = "fails once with \"cached plan must not change result type\""

  var readerHazards: [Hazard] {
    let addition = Hazard.warning(
      .addedColumn, nil, .addedColumn,
      "gains a column: a prepared `SELECT *` \(Self.stalePlan), and a reader that counts or maps every column may refuse the row",
      remedy:
        "name the columns in such queries, and retry a statement once on SQLSTATE 0A000; `version_column: none` adds no version column"
    )
    return [addition]
      + table.columns.filter { !$0.holdsAnyText }.map { column in
        var reader = column.type.isText ? "" : ", and a reader that expects \(column.type.base) is handed text"
        if column.type.base == "bpchar" { reader = ", and `=` no longer overlooks the spaces that fill its values out" }
        return .warning(
          .typeChanges, column.name, .asText,
          "changes from \(column.type.sql) to text: a prepared statement that returns it \(Self.stalePlan)\(reader)",
          remedy:
            "retry a statement once on SQLSTATE 0A000, or reconnect after the change; `into:` leaves the type as it is")
      }
  }

  /// A collation may find more values equal than any step of `normalize` does.
  var looseCollations: [Suspicion] {
    indexes.filter(\.isUnique).flatMap { index in
      index.keyTerms.filter { $0.isDeterministic == false }.compactMap { term in
        guard let column = term.column, let collation = term.collation ?? table[column: column]?.type.collation else {
          return nil
        }
        return Suspicion(
          where: "U&'\\00E9' = 'e' COLLATE \(collation)",
          Hazard.blocker(
            .lookupNormalization, column, .always,
            "is under the unique index \(index.name), which ignores accents, as no blind index can",
            remedy:
              "have the application store one spelling of each value, and give the column a collation that tells accents apart"
          ).sparing(.begunFields))
      }
    }
  }
}
