import StoreAPI
import Wording

// What the sample says of a column.
extension Classifier {
  /// A tenth of all long numbers pass Luhn's check, so it takes nearly all of a sample, and more than one value.
  func kindByFormat(of values: [SampledText], in column: TableColumn) -> DataKind? {
    let kinds = values.compactMap(\.kind)
    return kinds.uniqued().first { kind in
      let count = kinds.count { $0 == kind }
      switch kind {
      case .card: return count > 1 && count * 10 >= values.count * 8
      case .amount: return count * 2 >= values.count && !topics.isDisjoint(with: [.people, .money])
      case .phone: return count * 2 >= values.count
      case .address: return count * 5 >= values.count
      case .device:
        return count * 2 >= values.count && isAboutUsers && !name(of: column).hasWord(in: ["host", "server"])
      case .token: return values.contains { $0.isCredential && !$0.isSeed } || count * 2 >= values.count
      default: return count * 10 >= values.count
      }
    }
  }

  /// Neither the name nor the values would be enough alone.
  func kindByNameAndLook(of column: TableColumn, _ values: [SampledText]) -> DataKind? {
    let isForeignKey = table.hazards.contains { $0.column == column.name && $0.code == .foreignKey }
    guard !values.isEmpty, !column.isTime, !column.isInteger else { return nil }
    func most(_ test: (SampledText) -> Bool) -> Bool { values.count(where: test) * 2 > values.count }
    let name = name(of: column)
    if name.suggestsSecret(in: tableName), most({ $0.isRandom || ($0.isShortCode && !name.words.contains("key")) }) {
      return .token
    }
    if name.suggestsPass(in: tableName), !isForeignKey, most({ $0.isRandom && $0.bytes.count >= 24 && !$0.isUUID }) {
      return .token
    }
    // A slug that nobody could guess is all that guards its page.
    if name.words.last == "slug", most({ $0.isRandom && $0.bytes.contains(where: \.isCapital) }) { return .token }
    if ["description", "narrative"].contains(name.joined), tableName.hasWord(in: ["transaction", "transfer"]) {
      return .note
    }
    if name.words.last == "pin", most({ $0.isShortCode && $0.isNumber }) { return .password }
    // Some applications call a token a hash.
    if name.words.last == "hash", name.hasWord(in: Vocabulary.signIns), most({ $0.isRandom && !$0.mayBePasswordHash }) {
      return .token
    }
    if name.suggestsWebhook(in: tableName), most(\.isLink) { return .token }
    if name.hasWord(in: ["phone", "mobile"]), most(\.mayBePhone) { return .phone }
    if most(\.mayBePersonsName), mayNamePeople(name) || namesPeople(values, under: name) { return .name }
    guard most(\.isImage) else { return nil }
    let isPortrait = name.hasWord(in: Vocabulary.portraits) && topics.contains(.people)
    return isPortrait || (name + tableName).hasWord(in: Vocabulary.papers) ? .document : nil
  }

  /// Those who are credited for a work want to be seen.
  private func namesPeople(_ values: [SampledText], under name: Name) -> Bool {
    values.count(where: \.isPersonsName) * 4 >= values.count
      && !(name + tableName).hasWord(in: Vocabulary.publications.union(Vocabulary.credits))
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
  func kindInContext(of column: TableColumn, _ values: [SampledText]) -> DataKind? {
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
  func embeddedKind(in values: [SampledText]) -> DataKind? {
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
