import FieldCrypto
import Primitives
import StoreAPI
import Wording

// The indexes that a table needs on its blind indexes.
extension TableDraft {
  /// The unique indexes that cover a field with a blind index, and those fields.
  var mirroredIndexes: [(index: TableIndex, fields: [ProtectedField])] {
    table.indexes.filter { $0.isUnique && $0.isValid }.compactMap { index in
      let fields = record.listedFields.filter { $0.lookup != nil && index.covers($0.column) }
      return fields.isEmpty ? nil : (index, fields)
    }
  }

  /// One for each unique index on the plaintext, and those that have outlived theirs.
  var uniqueBlindIndexes: [BlindIndexShape] {
    let mirrors = mirroredIndexes.map(mirror)
    let survivors = record.expectedUniqueIndexes.filter { shape in
      let isMirrored = mirrors.contains { $0.fields == shape.fields && $0.index.terms.count == shape.index.terms.count }
      guard !isMirrored else { return false }
      return shape.standIn(in: table, of: record)?.isUnique ?? shape.canBeBuilt(in: table, of: record)
    }
    return mirrors + survivors
  }

  func indexEdits(longestName: Int) throws -> [SchemaEdit] {
    var wanted = record.uniqueIndexes ?? []
    let mirrors = mirroredIndexes.map(mirror)
    let standing = wanted.filter { !mirrors.contains($0) && $0.standIn(in: table, of: record) != nil }
    for field in record.listedFields {
      guard let column = field.indexColumn, case let term = SQLText.quote(column),
        !wanted.contains(where: { $0.index.terms.first == term && $0.index.predicate == nil }), !table.canSearch(column)
      else { continue }
      wanted.append(BlindIndexShape(index: SchemaEdit.Index(terms: [term], isUnique: false), fields: [field.column]))
    }
    return try wanted.filter { !standing.contains($0) && !hasIndex($0.index) }.compactMap { shape in
      try freeName(for: shape, longest: longestName).map {
        SchemaEdit(kind: .index, name: $0, fields: shape.fields, index: shape.index)
      }
    }.uniqued()
  }

  /// Nil if the index is there under its name, though the catalog spells it in another way.
  private func freeName(for shape: BlindIndexShape, longest: Int) throws -> String? {
    for attempt in 0... {
      let name = try indexName(shape, attempt: attempt, longest: longest)
      guard let namesake = table.indexes.first(where: { $0.isValid && $0.name == name }) else { return name }
      if shape.isMet(by: namesake, of: record) && namesake.isUnique == shape.index.isUnique { break }
    }
    return nil
  }

  private func mirror(of index: TableIndex, over fields: [ProtectedField]) -> BlindIndexShape {
    let terms = index.terms.map { term in
      guard let field = fields.first(where: { $0.column == term.column }),
        let name = field.indexColumn.map(SQLText.quote)
      else { return term.sql }
      // The empty string has no blind index, and NULL in its place would let the rest of the key repeat.
      guard field.keepsEmpty == true, index.terms.count > 1 else { return name }
      return "(CASE WHEN length(\(SQLText.quote(field.storedColumn))) = 0 THEN '' ELSE \(name) END)"
    }
    return BlindIndexShape(
      index: SchemaEdit.Index(terms: terms, isUnique: true, predicate: index.predicate.map(mirrored)),
      fields: fields.map(\.column))
  }

  /// Plaintext beside a twin ends as NULL in every row, so a test of it for NULL or for emptiness moves to its blind index.
  private func mirrored(predicate: String) -> String {
    let tokens = SQLText.tokens(of: predicate, bracketsQuote: table.dialect.bracketsQuote)
    var bytes = Array(predicate.utf8)
    for place in tokens.indices.reversed() where tokens[place].isName {
      let field = record.listedFields.first {
        $0.twin != nil && SQLText.folded($0.column) == SQLText.folded(tokens[place].text)
      }
      guard let field, let index = field.indexColumn else { continue }
      let testsNull = tokens.dropFirst(place + 1).first.map { ["is", "notnull", "isnull"].contains(where: $0.matches) }
      guard testsNull == true || (field.keepsEmpty == true && SQLText.testsForEmpty(tokens, at: place)) else {
        continue
      }
      bytes.replaceSubrange(tokens[place].range, with: SQLText.quote(index).utf8)
    }
    return String(decoding: bytes, as: UTF8.self)
  }

  private func hasIndex(_ shape: SchemaEdit.Index) -> Bool {
    table.indexes.contains { index in
      index.isValid && (index.isUnique || !shape.isUnique) && index.predicate == shape.predicate
        && index.terms.map(\.sql) == shape.terms
    }
  }

  /// The suffix keeps two indexes apart however much of the name has to be cut.
  private func indexName(_ shape: BlindIndexShape, attempt: Int, longest: Int) throws -> String {
    let identity =
      ([table.name.name, shape.index.predicate ?? ""] + shape.index.terms).joined(separator: "\0")
      + String(repeating: "\0", count: attempt)
    let digest = try Hex.string(Digest.hash(ArraySlice(identity.utf8)).prefix(3))
    let suffix = "_bidx_\(shape.index.isUnique ? "key" : "idx")_\(digest)"
    var stem = ([table.name.name] + shape.fields).joined(separator: "_")
    while stem.utf8.count + suffix.utf8.count > longest { stem.removeLast() }
    return stem + suffix
  }
}

extension TableCatalog {
  /// Whether an index finds any row by this column alone.
  func canSearch(_ column: String) -> Bool {
    indexes.contains { $0.isValid && $0.predicate == nil && $0.terms.first?.column == column }
  }
}
