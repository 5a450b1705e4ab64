import StoreAPI

/// A table of names and values, in which one secret among a hundred harmless rows is enough.
struct SettingsTable {
  private static let nameWords = Vocabulary.set(
    "name key var variable setting option property attribute parameter param field path type")
  private static let valueWords = Vocabulary.set("value val data content payload")
  /// An administrator's address is one row. Personal details that are kept this way are one for each person.
  private static let rowsOfPersonalData = 5

  private let table: TableCatalog
  private let names: [TableColumn]

  init(_ table: TableCatalog) {
    self.table = table
    names = table.columns.filter {
      !$0.isGenerated && !$0.isInteger && Name($0.name).words.last.map(Self.nameWords.contains) == true
    }
  }

  func holdsValues(in column: TableColumn) -> Bool {
    !names.isEmpty && !column.isGenerated && !column.isInteger && !names.contains { $0.name == column.name }
      && Name(column.name).words.contains(where: Self.valueWords.contains)
  }

  /// What a column of values holds under sensitive names. Nil for any other column.
  func kind(in column: TableColumn, from store: any SearchStore) throws -> DataKind? {
    guard holdsValues(in: column) else { return nil }
    var valuesByName: [String: (count: Int, first: SampledText)] = [:]
    var namesOfRow: [Int: String] = [:]
    try RowSample.read(names + [column], in: table, from: store) { position, value in
      guard position == names.count else {
        namesOfRow[position] = String(decoding: value.bytes.prefix(100), as: UTF8.self)
        return
      }
      defer { namesOfRow = [:] }
      guard valuesByName.count < 2000, let text = SampledText(value), !text.isFlag else { return }
      for name in namesOfRow.values where !name.contains(" ") { valuesByName[name, default: (0, text)].count += 1 }
    }
    let kinds = valuesByName.sorted { $0.key < $1.key }.compactMap { name, values -> DataKind? in
      guard let kind = Name(name).kind(asLabelOf: values.first) else { return nil }
      return kind.isSecret || values.count >= Self.rowsOfPersonalData ? kind : nil
    }
    return kinds.first(where: \.isSecret) ?? kinds.first
  }
}
