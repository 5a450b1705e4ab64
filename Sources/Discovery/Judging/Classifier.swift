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

  private let table: TableCatalog
  private let isCoreData: Bool
  private let tableName: Name
  private var topics: Set<Vocabulary.Topic> = []

  init(_ table: TableCatalog, isCoreData: Bool) {
    self.table = table
    self.isCoreData = isCoreData
    tableName = Self.name(table.name.name, isCoreData: isCoreData)
    if let topic = tableName.meaning(in: Vocabulary.tables) { topics.insert(topic.meaning) }
    // Whatever its name, a table that has such columns is about people.
    let kinds = table.columns.compactMap(kindByName)
    if !Set(kinds).isDisjoint(with: [.email, .birthDate, .nationalID, .name]) { topics.insert(.people) }
    if kinds.contains(.address) { topics.insert(.places) }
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
    if !values.isEmpty, values.allSatisfy({ named == .password ? $0.mayBePasswordHash : $0.isPasswordHash }) {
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

  private func name(of column: TableColumn) -> Name { Self.name(column.name, isCoreData: isCoreData) }

  private func kindByName(of column: TableColumn) -> DataKind? {
    var name = name(of: column)
    guard !column.isBoolean, !isReference(column), let first = name.words.first else { return nil }
    if name.joined == "name" { return tableName.meaning(in: Vocabulary.tables)?.meaning == .people ? .name : nil }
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
      kind.mayBeNumber || !column.isNumeric, kind == .birthDate || !column.isTime
    else { return nil }
    return kind
  }

  /// Core Data declares no foreign keys, but indexes each relationship.
  private func isReference(_ column: TableColumn) -> Bool {
    column.isInteger
      && (table.hazards.contains { $0.column == column.name && [.foreignKey, .keyColumn].contains($0.code) }
        || (isCoreData && table.indexes.contains { $0.name == "\(table.name.name)_\(column.name)_INDEX" }))
  }

  private func isNamedForHashes(_ column: TableColumn) -> Bool {
    let name = name(of: column)
    return Vocabulary.digests.contains { name.joined.hasSuffix($0) || name.words.first == $0 }
      && ["pass", "pw", "token", "secret"].contains { name.joined.firstRange(of: $0) != nil }
  }

  /// A tenth of all long numbers pass Luhn's check, so it takes nearly all of a sample, and more than one value.
  private func kindByFormat(of values: [SampledText], in column: TableColumn) -> DataKind? {
    let kinds = values.compactMap(\.kind)
    return kinds.uniqued().first { kind in
      let count = kinds.count { $0 == kind }
      switch kind {
      case .card: return count > 1 && count * 10 >= values.count * 8
      case .amount: return count * 2 >= values.count && !topics.isDisjoint(with: [.people, .money])
      case .address, .phone: return count * 2 >= values.count
      case .device:
        return count * 2 >= values.count && isAboutUsers && !name(of: column).hasWord(in: ["host", "server"])
      case .token: return values.contains { $0.isCredential && !$0.isSeed } || count * 2 >= values.count
      default: return count * 10 >= values.count
      }
    }
  }

  /// Neither the name nor the values would be enough alone.
  private func kindByNameAndLook(of column: TableColumn, _ values: [SampledText]) -> DataKind? {
    guard !values.isEmpty, !column.isTime, !column.isInteger else { return nil }
    func most(_ test: (SampledText) -> Bool) -> Bool { values.count(where: test) * 2 > values.count }
    let name = name(of: column)
    if name.suggestsSecret(in: tableName), most({ $0.isRandom || ($0.isShortCode && !name.words.contains("key")) }) {
      return .token
    }
    if ["id", "sessionid"].contains(name.joined), tableName.hasWord(in: ["session"]),
      most({ $0.isRandom && $0.bytes.count >= 32 && !$0.isUUID })
    {
      return .token
    }
    if name.suggestsWebhook(in: tableName), most(\.isLink) { return .token }
    if name.hasWord(in: ["phone", "mobile"]), most(\.mayBePhone) { return .phone }
    if mayNamePeople(name), most(\.mayBePersonsName) { return .name }
    guard most(\.isImage) else { return nil }
    let isPortrait = name.hasWord(in: Vocabulary.portraits) && topics.contains(.people)
    return isPortrait || (name + tableName).hasWord(in: Vocabulary.papers) ? .document : nil
  }

  private func mayNamePeople(_ name: Name) -> Bool {
    guard name.joined == "name" else {
      return name.hasWord(in: Vocabulary.roles) || (name.joined == "authorname" && isAboutUsers)
    }
    return !topics.isDisjoint(with: [.people, .money]) && !tableName.hasWord(in: Vocabulary.organizations)
  }

  private var isAboutUsers: Bool {
    topics.contains(.people)
      || (table.columns.map(name) + [tableName]).contains {
        $0.hasWord(in: ["user", "session", "login", "visit", "audit", "contact"])
      }
  }

  /// Prose and old dates are everywhere, and are private only in some tables.
  private func kindInContext(of column: TableColumn, _ values: [SampledText]) -> DataKind? {
    guard !values.isEmpty else { return nil }
    let isPublished = (name(of: column) + tableName).hasWord(in: Vocabulary.publications)
    if !isPublished, values.count(where: \.isFirstPerson) * 5 >= values.count { return .note }
    guard !topics.isDisjoint(with: [.people, .money, .writing]) else { return nil }
    if values.count(where: \.isProse) * 2 >= values.count { return .note }
    let years = values.compactMap(\.year).sorted()
    guard topics.contains(.people), years.count >= 5, years.count == values.count,
      Vocabulary.events.isDisjoint(with: name(of: column).words), let oldest = years.first, let youngest = years.last
    else { return nil }
    return oldest >= 1900 && youngest - oldest >= 15 && years[years.count / 4] < 1990 ? .birthDate : nil
  }

  /// One value in ten, or for a secret one in fifty.
  private func embeddedKind(in values: [SampledText]) -> DataKind? {
    var kindsByLabel: [String: DataKind?] = [:]
    let kinds = values.compactMap { value in
      let labelled = value.labelledValues.compactMap { label, value in
        let kind = kindsByLabel[label] ?? Name(label).kind(asLabelOf: value, amongMoney: topics.contains(.money))
        kindsByLabel[label] = kind
        return kind
      }
      let kinds = value.embeddedKinds + labelled
      return kinds.first(where: \.isSecret) ?? kinds.first
    }
    if let secret = kinds.first(where: \.isSecret), kinds.count(where: \.isSecret) * 50 >= values.count {
      return secret
    }
    return kinds.count * 10 >= values.count ? kinds.first : nil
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
