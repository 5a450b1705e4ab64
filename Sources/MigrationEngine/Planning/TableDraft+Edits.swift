import FieldCrypto
import Primitives
import StoreAPI
import Wording

extension TableDraft {
  /// What the schema still lacks. It is worked out from the catalog, so an interrupted prepare simply goes on.
  package func edits(in catalog: Catalog) throws -> [SchemaEdit] {
    var edits = record.listedFields.flatMap(columnEdits)
    if let name = record.versionColumn, table[column: name] == nil {
      edits.append(SchemaEdit(kind: .versionColumn, name: name))
    }
    return try (edits + indexEdits(longestName: catalog.longestName) + record.guardEdits(in: table)).inApplicationOrder
  }

  private func columnEdits(for field: ProtectedField) -> [SchemaEdit] {
    var edits = [field.storedColumn, field.indexColumn].compactMap(\.self).compactMap { name -> SchemaEdit? in
      let isBinary = name == field.storedColumn && field.storage == .bytes ? true : nil
      guard let column = table[column: name] else {
        return SchemaEdit(kind: .textColumn, name: name, fields: [field.column], isBinary: isBinary)
      }
      if name == field.storedColumn ? field.fits(column) : column.holdsAnyText { return nil }
      return SchemaEdit(kind: .widen, name: name, fields: [field.column], type: column.type, isBinary: isBinary)
    }
    if field.twin != nil, table[column: field.column]?.isNullable == false {
      edits.append(SchemaEdit(kind: .allowNull, name: field.column, fields: [field.column]))
    }
    return edits
  }

  /// The unique indexes that cover a field with a blind index, and those fields.
  var mirroredIndexes: [(index: TableIndex, fields: [ProtectedField])] {
    table.indexes.filter { $0.isUnique && $0.isValid }.compactMap { index in
      let fields = record.listedFields.filter { $0.lookup != nil && index.covers($0.column) }
      return fields.isEmpty ? nil : (index, fields)
    }
  }

  private func indexEdits(longestName: Int) throws -> [SchemaEdit] {
    var wanted: [(shape: SchemaEdit.Index, fields: [String])] = mirroredIndexes.map { index, fields in
      let terms = index.terms.map { term in
        fields.first { $0.column == term.column }?.indexColumn.map(SQLText.quote) ?? term.sql
      }
      return (
        SchemaEdit.Index(terms: terms, isUnique: true, predicate: index.predicate.map(mirrored)), fields.map(\.column)
      )
    }
    for field in record.listedFields {
      guard let term = field.indexColumn.map(SQLText.quote),
        !wanted.contains(where: { $0.shape.terms.first == term && $0.shape.predicate == nil })
      else { continue }
      wanted.append((SchemaEdit.Index(terms: [term], isUnique: false), [field.column]))
    }
    return try wanted.filter { !hasIndex($0.shape) }.map { shape, fields in
      SchemaEdit(kind: .index, name: try indexName(shape, fields, longest: longestName), fields: fields, index: shape)
    }.uniqued().filter { edit in !table.indexes.contains { $0.isValid && $0.name == edit.name } }
  }

  /// Plaintext beside a twin ends as NULL in every row, so a test of it for NULL moves to its blind index.
  private func mirrored(predicate: String) -> String {
    let tokens = SQLText.tokens(of: predicate, bracketsQuote: table.dialect.bracketsQuote)
    var bytes = Array(predicate.utf8)
    for (token, next) in zip(tokens, tokens.dropFirst()).reversed() where token.isName {
      let field = record.listedFields.first {
        $0.twin != nil && SQLText.folded($0.column) == SQLText.folded(token.text)
      }
      guard let index = field?.indexColumn, ["is", "notnull", "isnull"].contains(where: next.matches) else { continue }
      bytes.replaceSubrange(token.range, with: SQLText.quote(index).utf8)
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
  private func indexName(_ shape: SchemaEdit.Index, _ fields: [String], longest: Int) throws -> String {
    let identity = ([table.name.name, shape.predicate ?? ""] + shape.terms).joined(separator: "\0")
    let suffix = try
      "_bidx_\(shape.isUnique ? "key" : "idx")_\(Hex.string(Digest.hash(ArraySlice(identity.utf8)).prefix(3)))"
    var stem = ([table.name.name] + fields).joined(separator: "_")
    while stem.utf8.count + suffix.utf8.count > longest { stem.removeLast() }
    return stem + suffix
  }
}

extension ProtectedTable {
  /// What brings the guard into step with the fields that are staying encrypted.
  package func guardEdits(in table: TableCatalog) -> [SchemaEdit] {
    let guarded = isGuarded ? listedFields.filter { !$0.isRollingBack && $0.prefix != nil } : []
    let isCertain = { (field: ProtectedField) in field.condition == nil && versionColumn != nil }
    let shape = SchemaEdit.Guard(
      versionColumn: versionColumn, columns: guarded.filter(isCertain).map(\.storedColumn),
      conditionalColumns: guarded.filter { !isCertain($0) }.map(\.storedColumn),
      prefixes: Dictionary(
        guarded.compactMap { field in field.library?.settings.format.marker.map { (field.storedColumn, $0) } }
      ) { first, _ in first }, takesPadding: guarded.contains { $0.pad != nil } ? true : nil)
    let wanted = guarded.isEmpty ? nil : SchemaEdit(kind: .guard, name: "migrator_guard_\(id)", trigger: shape)
    let installed = edits.first { $0.kind == .guard }
    if wanted == installed && (wanted == nil || table.hasGuard) { return [] }
    // A guard that the state does not know came with a copy of the schema.
    return [(installed ?? (table.hasGuard ? wanted : nil))?.inverse, wanted].compactMap(\.self)
  }
}
