import StoreAPI
import Wording

// What else in the schema has to agree with rows that are loaded with no trigger fired.
extension SQLiteTable {
  /// Nil if it has no rowid, or a column is its rowid.
  func implicitRowid() throws -> ImplicitRowid? {
    guard let rowidName, rowidColumn == nil else { return nil }
    let indexes = try fullTextIndexes()
    let readers = objects.filter { object in
      guard ["rowid", "_rowid_", "oid"].contains(where: object.mentions), !object.isGuard else { return false }
      if object.type == "view" { return !indexes.contains { object.mentions($0.name) } }
      // A trigger that only finds its own row again keeps no rowid, and a full-text index is built anew.
      let body = object.tokens.drop { !$0.matches("begin") }
      return object.type == "trigger" && body.contains { $0.matches("into") }
        && !indexes.contains { object.mentions($0.name) }
    }
    return ImplicitRowid(name: rowidName, readers: readers.map { "the \($0.type) \($0.name)" })
  }

  /// The full-text indexes that new rows belong in. Throws for one that only a trigger knows how to fill.
  func fullTextIndexesToRebuild() throws -> [String] {
    let onInsert = triggers.filter { $0.tokens.prefix { !$0.matches("on") }.contains { $0.matches("insert") } }
    return try fullTextIndexes().compactMap { index in
      let feeder = onInsert.first { !index.tokens(feedingItIn: $0).isEmpty }
      if let content = index.content, !content.isEmpty {
        return feeder != nil || content.isSameName(as: name.name) ? index.name : nil
      }
      guard let feeder else { return nil }
      throw StoreError(
        .rejected, "the full-text index \(index.name) would lack the new rows of \(name): an import fires no trigger",
        hint: "DROP TRIGGER \(SQLText.quote(feeder.name)), import, then fill the index and create the trigger again; "
          + "nothing was changed")
    }
  }

  private func fullTextIndexes() throws -> [FullTextIndex] {
    try connection.objects(containing: "fts").compactMap(FullTextIndex.init)
  }
}
