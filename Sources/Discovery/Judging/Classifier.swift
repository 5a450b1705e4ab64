import LibraryFormats
import StoreAPI
import Wording

/// Judges one table's columns by their names, their types and a sample of their values.
struct Classifier {
  enum Verdict {
    /// `isSearched` is for a token by which the application will want to find the row.
    case sensitive(DataKind, reason: String, isSearched: Bool = false)
    /// It has a sensitive name or look, and nothing that encryption would protect.
    case skipped(reason: String)
  }

  let table: TableCatalog
  private let isCoreData: Bool
  let tableName: Name
  private(set) var topics: Set<Vocabulary.Topic> = []

  init(_ table: TableCatalog, isCoreData: Bool) {
    self.table = table
    self.isCoreData = isCoreData
    tableName = Self.name(table.name.name, isCoreData: isCoreData)
    if let topic = tableName.topic { topics.insert(topic) }
    // What has an address on the web is written for anyone.
    if table.columns.contains(where: { ["feedid", "permalink"].contains(name(of: $0).joined) }) {
      topics.remove(.writing)
    }
    // Whatever its name, a table that has such columns is about people.
    let kinds = table.columns.compactMap(kindByName)
    if !Set(kinds).isDisjoint(with: [.email, .birthDate, .nationalID, .name]) { topics.insert(.people) }
    if kinds.contains(.address) || tableName.hasWord(in: ["gps", "gpx"]) { topics.insert(.places) }
  }

  /// Nil for a column that does not look sensitive.
  func verdict(on column: TableColumn, values sample: [SampledText]) -> Verdict? {
    let values = sample.filter { $0.sealedBy == nil }
    if values.isEmpty, let library = sample.first?.sealedBy { return .skipped(reason: Self.advice(on: library)) }
    if !values.isEmpty, column.name.hasSuffix("_ciphertext"), values.allSatisfy(\.isRandom) {
      return .skipped(
        reason: "it holds ciphertext already; if that is Lockbox's, `from: {format: lockbox}` converts it")
    }
    // One row of 1 may be a fixture's, so an amount is never taken for a flag.
    let named = kindByName(of: column).flatMap { kind in
      [.amount, .salary].contains(kind) || values.isEmpty || !values.allSatisfy(\.isFlag) ? kind : nil
    }
    let seen = kindByFormat(of: values, in: column)
    if areHashes(values, in: column, named: named) {
      return .skipped(reason: "its values look like hashes, which need no encryption")
    }
    if !values.isEmpty, values.allSatisfy(\.isTypeID) { return nil }
    if seen == nil, isNamedForHashes(column) { return .skipped(reason: "its name says that it holds hashes") }
    let isSearched = name(of: column).suggestsSearch || values.contains(where: \.isBearerToken)
    if let named, seen == nil || seen == named || (named.isSecret && seen == .token) {
      let evidence = evidence(for: named, isSeen: seen != nil, hasValues: !values.isEmpty)
      return .sensitive(named, reason: named.plural + evidence, isSearched: named == .token && isSearched)
    }
    if let kind = seen ?? kindByNameAndLook(of: column, values) {
      let evidence = seen == nil ? ", by its name and its values" : ", by its values"
      return .sensitive(kind, reason: kind.plural + evidence, isSearched: kind == .token && isSearched)
    }
    if let kind = kindInContext(of: column, values) { return .sensitive(kind, reason: "\(kind.plural), by its values") }
    return embeddedKind(in: values).map { .sensitive($0, reason: "\($0.plural), inside its values") }
  }

  private static func advice(on library: KnownCiphertext) -> String {
    guard library.format != FormatRegistry.envelope else { return "it holds ciphertext already" }
    return "it holds \(library.title)'s ciphertext already; `from: {format: \(library.format)}` converts it"
  }

  private func evidence(for kind: DataKind, isSeen: Bool, hasValues: Bool) -> String {
    if isSeen { return ", by its name and its values" }
    return kind == .password && hasValues ? " that are not hashed, by its name and its values" : ", by its name"
  }

  private static func name(_ text: String, isCoreData: Bool) -> Name {
    Name(isCoreData && text.hasPrefix("Z") ? String(text.dropFirst()) : text)
  }

  func name(of column: TableColumn) -> Name { Self.name(column.name, isCoreData: isCoreData) }

  private func kindByName(of column: TableColumn) -> DataKind? {
    var name = name(of: column)
    guard !column.isBoolean, !isReference(column), let first = name.words.first else { return nil }
    if name.joined == "name" { return tableName.topic == .people ? .name : nil }
    if Vocabulary.generic.contains(name.joined) {
      return tableName.singulars.lazy.compactMap { kind(of: $0 + name, in: column) }.first { $0 != .note }
    }
    if name.words.count > 1, Vocabulary.questions.contains(first) || Vocabulary.ciphertexts.contains(first) {
      return nil
    }
    // `address_city` and `address_1` have a meaning of their own; `address` in `email_addresses` has its table's.
    if name.joined == "address", tableName.meaning(in: Vocabulary.columns)?.meaning.kind == .email { name = tableName }
    return kind(of: name, in: column)
  }

  private func kind(of name: Name, in column: TableColumn) -> DataKind? {
    guard let (sense, prefix) = name.meaning(in: Vocabulary.columns), let kind = sense.kind,
      sense.topics.isEmpty || !sense.topics.isDisjoint(with: topics), !Vocabulary.questions.contains(prefix),
      kind.mayBeNumber || !column.isNumeric, kind == .birthDate || !column.isTime,
      kind != .locality || !isAboutOrganizations
    else { return nil }
    return kind
  }

  private var isAboutOrganizations: Bool {
    tableName.hasWord(in: Vocabulary.organizations.subtracting(["account", "location"]))
      && !tableName.hasWord(in: ["user", "member", "customer", "contact", "address"])
  }

  /// Core Data declares no foreign keys, but indexes each relationship.
  private func isReference(_ column: TableColumn) -> Bool {
    column.isInteger
      && (table.hazards.contains { $0.column == column.name && [.foreignKey, .keyColumn].contains($0.code) }
        || (isCoreData && table.indexes.contains { $0.name == "\(table.name.name)_\(column.name)_INDEX" }))
  }

  /// A bare digest looks like a random password. It passes for a hash only where people's own passwords are kept.
  private func areHashes(_ values: [SampledText], in column: TableColumn, named kind: DataKind?) -> Bool {
    guard kind == .password else { return !values.isEmpty && values.allSatisfy(\.isPasswordHash) }
    guard !values.isEmpty, values.allSatisfy(\.mayBePasswordHash) else { return false }
    let isOfService = name(of: column).words.dropLast().contains {
      !Vocabulary.qualifiers.contains($0) && !["user", "login"].contains($0)
    }
    let isOfLogins = tableName.topic == .people || tableName.hasWord(in: ["login", "auth", "password"])
    return values.contains(where: \.isPasswordHash) || (isOfLogins && !isOfService)
  }

  private func isNamedForHashes(_ column: TableColumn) -> Bool {
    let name = name(of: column)
    return Vocabulary.digests.contains { name.joined.hasSuffix($0) || name.words.first == $0 }
      && ["pass", "pw", "token", "secret"].contains { name.joined.firstRange(of: $0) != nil }
  }
}

extension TableColumn {
  private var typeName: Name { Name(type.base) }

  var isBoolean: Bool { typeName.joined.hasPrefix("bool") }
  var isTime: Bool { ["date", "time"].contains(where: typeName.joined.hasPrefix) }

  var isNumeric: Bool { isInteger || ["real", "float", "double"].contains(where: typeName.joined.hasPrefix) }

  var isInteger: Bool {
    type.encoding == .int || (type.encoding == .number && typeName.joined.firstRange(of: "int") != nil)
  }
}
