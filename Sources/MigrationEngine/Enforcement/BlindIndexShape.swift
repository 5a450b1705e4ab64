import StoreAPI

/// An index on the blind indexes of some fields.
package struct BlindIndexShape: Equatable, Codable, Sendable {
  var index: SchemaEdit.Index
  var fields: [String]

  /// The index that does its job now. It goes by columns, since the application may have built it, or renamed things. One
  /// that is not unique is the application's way to say that uniqueness is no longer wanted.
  func standIn(in table: TableCatalog, of record: ProtectedTable) -> TableIndex? {
    let candidates = table.indexes.filter { isMet(by: $0, of: record) }
    return candidates.first(where: \.isUnique) ?? candidates.first
  }

  func isMet(by candidate: TableIndex, of record: ProtectedTable) -> Bool {
    candidate.isValid && candidate.terms.count == index.terms.count
      && (candidate.predicate == nil) == (index.predicate == nil)
      && record.fields.filter { fields.contains($0.column) }.compactMap(\.indexColumn).allSatisfy(candidate.holds)
  }

  /// False once another column of it is gone.
  func canBeBuilt(in table: TableCatalog, of record: ProtectedTable) -> Bool {
    let ours = record.fields.compactMap(\.indexColumn)
    return index.terms.allSatisfy { term in
      let tokens = SQLText.tokens(of: term)
      guard let first = tokens.first, first.kind == .quotedName else { return true }
      return table[column: first.text] != nil || ours.contains(first.text)
    }
  }
}

extension TableIndex {
  /// As it is, or inside an expression.
  func holds(_ column: String) -> Bool { terms.contains { $0.column == column || $0.reads.contains(column) } }
}

extension ProtectedTable {
  /// The unique indexes that it should have on blind indexes. Format 1 recorded only those that it built.
  var expectedUniqueIndexes: [BlindIndexShape] {
    let built = edits.compactMap { edit in edit.index.map { BlindIndexShape(index: $0, fields: edit.fields) } }
    let staying = Set(listedFields.filter { !$0.isRollingBack }.map(\.column))
    return (uniqueIndexes ?? built.filter(\.index.isUnique)).filter { staying.isSuperset(of: $0.fields) }
  }
}
