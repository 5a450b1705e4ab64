import Wording

extension Tables {

  /// Either name may hold dots, so every dot is tried as the one between them.
  package func recordedField(_ written: String) throws -> ProtectedField {
    for dot in written.indices where written[dot] == "." {
      let name = catalog.table(named: String(written[..<dot]), among: state.tables.map(\.name))
      let column = String(written[dot...].dropFirst())
      let fields = state.tables.first { $0.name == name }?.fields
      if let field = fields?.first(where: { catalog.sameName($0.column, column) }) { return field }
    }
    let known = state.tables.flatMap { table in table.fields.map { "\(table.name).\($0.column)" } }
    // What was typed is not repeated: it may be the value, put in the wrong place.
    throw MigrationError(
      .usage, "that is not an encrypted field of \(catalog.label)",
      hint: known.isEmpty
        ? "nothing is encrypted yet: `\(command: .run)` first" : Spelling.hint(for: written, among: known)
    )
  }
}
