import StoreAPI
import Wording

extension SQLiteTable {
  func hazards() throws -> [Hazard] {
    guard kind == "table" else { return [moduleOwnsTable()] }
    let blockers = try [
      keyColumns(), strictTypes(), generatedColumns(), foreignKeys(), fullTextIndexes(), missingExtensions(),
      wholeRowReaders(),
    ]
    return try (blockers + [viewsOfColumns(), defaults(), suppressedTriggers(), [addedColumn()]])
      .flatMap(\.self)
  }

  private func moduleOwnsTable() -> Hazard {
    .blocker(
      .unsupportedTable, nil, .always,
      "is \(kind == "virtual" ? "a" : "part of a") virtual table, whose module decides how values are stored",
      remedy: "move the values to an ordinary table, or take it out of the policy")
  }

  private func strictTypes() -> [Hazard] {
    [(Hazard.Scope.asText, "text"), (.asBytes, "blob")].flatMap { scope, type in
      columns.filter { isStrict && ![type, "any"].contains(SQLText.folded($0.type)) }.map {
        .blocker(
          .strictType, $0.name, scope, "is \($0.type) in a STRICT table, so it cannot hold its ciphertext",
          remedy: "re-create \(name) with the column as ANY")
      }
    }
  }

  private func generatedColumns() -> [Hazard] {
    columns.filter(\.isGenerated).flatMap { column in
      let release = "re-create \(name) with \(column.name) as an ordinary column"
      return [.generated(column.name, release: release)]
        + columns(readBy: text.generation(of: column.name)).map {
          Hazard.generationSource($0, of: column.name, release: release)
        }
    }
  }

  /// An index reads the table as its content, directly or through a view, or the table's triggers fill it.
  private func fullTextIndexes() throws -> [Hazard] {
    try connection.objects(containing: "CREATE VIRTUAL TABLE").compactMap(FullTextIndex.init).flatMap { index in
      let feeders = triggers.filter { $0.mentions(index.name) }
      var fed = feeders.flatMap(index.tokens(feedingItIn:)).flatMap { columns(readBy: $0) }
      if index.content?.isSameName(as: name.name) == true {
        fed += index.columns.isEmpty ? columnNames : columnNames.filter { index.columns.contains(where: $0.isSameName) }
      }
      fed += views.filter { index.content?.isSameName(as: $0.name) == true }.flatMap(columns(readBy:))
      let removal =
        feeders.map { "DROP TRIGGER \(SQLText.quote($0.name)); " }.joined() + "DROP TABLE \(SQLText.quote(index.name))"
      // The application may fill one that keeps its own copy.
      let namesakes = columnNames.filter {
        index.content == nil && feeders.isEmpty && index.columns.contains(where: $0.isSameName)
      }
      return fed.uniqued().map { Hazard.fullText($0, in: index.name, removal: removal) }
        + namesakes.map {
          .warning(
            .fullTextIndex, $0, .always,
            "has a namesake in the full-text index \(index.name), which may hold its plaintext",
            remedy: "if it does: \(removal)")
        }
    }
  }

  /// The application may fill a full-text index itself, even one that keeps no copy. It does so from a column of the
  /// same name if a search finds most of a sample of that column's values.
  func filledFullTextIndexes() throws -> [Suspicion] {
    let indexes = try connection.objects(containing: "CREATE VIRTUAL TABLE").compactMap(FullTextIndex.init)
    let unfed = indexes.filter { index in
      (index.content ?? "").isEmpty && kind == "table" && !triggers.contains { $0.mentions(index.name) }
    }
    return unfed.flatMap { index in
      columnNames.filter { index.columns.contains(where: $0.isSameName) }.compactMap { column in
        let search = SQLText.quote(index.name)
        let text = SQLText.quote(column)
        let isMostlyFound = """
          (SELECT avg(EXISTS (SELECT 1 FROM \(search) WHERE \(search) MATCH migrator_phrase)) > 0.5
           FROM (SELECT '"' || replace(\(text), '"', ' ') || '"' AS migrator_phrase FROM \(name.sql)
             WHERE typeof(\(text)) = 'text' AND length(\(text)) BETWEEN 3 AND 2000 LIMIT 50))
          """
        // Its tokenizer may be the application's own, and it may have been built to answer no phrase.
        let trial = "SELECT count(*) FROM \(search) WHERE \(search) MATCH '\"a b\"'"
        guard (try? connection.integer(trial)) != nil else { return nil }
        return Suspicion(where: isMostlyFound, .wordsKept(of: column, in: index.name, removal: "DROP TABLE \(search)"))
      }
    }
  }

  /// An index or a constraint may call for a function or a collation that only the application has.
  private func missingExtensions() -> [Hazard] {
    func obstacle(toWriting names: [String]) -> String? {
      let assignments = names.map { "\(SQLText.quote($0)) = ?" }.joined(separator: ", ")
      do {
        _ = try Statement("UPDATE OR ABORT \(name.sql) SET \(assignments)", on: connection)
        return nil
      } catch {
        return (error as? StoreError).flatMap { $0.isTransient ? nil : $0.message }
      }
    }
    let writable = columns.filter { !$0.isGenerated }.map(\.name)
    guard obstacle(toWriting: writable) != nil else { return [] }
    return writable.compactMap { column in
      obstacle(toWriting: [column]).map {
        .blocker(
          .dependentObject, column, .inPlaceOrEmptied, "cannot be written outside its application: \($0)",
          remedy: "drop the index, constraint or generated column that needs it")
      }
    }
  }

  private func viewsOfColumns() -> [Hazard] {
    views.flatMap { view in columns(readBy: view).map { Hazard.view($0, named: "the view \(view.name)") } }
  }

  private func defaults() -> [Hazard] {
    columns.filter { !["", "null"].contains(SQLText.folded($0.defaultValue)) }.map { .plaintextDefault($0.name) }
  }

  private func suppressedTriggers() -> [Hazard] {
    let names = triggers.filter { !$0.isGuard }.map(\.name)
    return names.isEmpty ? [] : [.triggers(names)]
  }

  private func addedColumn() throws -> Hazard {
    if try connection.isCoreDataStore() {
      return .warning(
        .coreData, nil, .addedColumn, "gains a column that its Core Data model lacks, and a model migration may drop",
        remedy: "add the attribute to the model first; `version_column: none` adds no version column")
    }
    return .warning(
      .addedColumn, nil, .addedColumn, "gains a column, which breaks any INSERT that does not list its columns",
      remedy: "list the columns in such statements; `version_column: none` adds no version column")
  }
}

extension Connection {
  func isCoreDataStore() throws -> Bool { try hasTable("Z_METADATA") }
}
