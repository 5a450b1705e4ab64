import FieldCrypto
import LibraryFormats
import MigrationPolicy
import PolicyYAML
import StoreAPI
import Wording

/// A column that looks sensitive, with the settings that are being tried for it.
struct Candidate {
  /// Why the application may look for a row by it.
  enum Search {
    case none, token, indexed, unique
  }

  var field: FieldPolicy
  let kind: DataKind
  let reason: String
  let search: Search
  /// What keeps it from being encrypted in place, and so gave it a twin.
  var twinCause: Finding?
  /// What keeps it out of its framework's format, and so gave it the envelope.
  var formatCause: Finding?
  /// What keeps it from being encrypted at all.
  var blocker: Finding?
  /// The field that it repeats, as `table.column`. A copy has to be mentioned even if it cannot be encrypted.
  var original: String?
  /// What its application's model needs.
  var model: [String] = []

  private let suspect: Suspect
  private let table: TableCatalog

  init(_ suspect: Suspect, in table: TableCatalog, under conventions: Conventions) {
    self.suspect = suspect
    self.table = table
    field = FieldPolicy(name: Located(suspect.column.name))
    kind = suspect.kind
    reason = suspect.reason
    let indexes = table.indexes.filter { $0.isValid && $0.covers(suspect.column.name) }
    if indexes.contains(where: \.isUnique) {
      search = .unique
    } else if suspect.column.isCompound {
      search = .none
    } else if indexes.isEmpty {
      search = suspect.isSearched ? .token : .none
    } else {
      search = .indexed
    }
    choose(conventions.format, under: conventions)
  }

  var column: String { field.name.value }
  var isDocument: Bool { suspect.column.type.encoding == .json }

  /// Whether it can be listed once the application's own migration has added its blind index.
  var awaitsColumn: Bool { blocker?.code == .frameworkSchema && field.lookup != nil }

  /// The entry that leaves a copy in plaintext, where nothing else can be done with it.
  var review: FieldPolicy? { original != nil && blocker != nil ? leftInPlaintext : nil }

  var leftInPlaintext: FieldPolicy {
    var reviewed = FieldPolicy(name: field.name)
    reviewed.sensitivity = .low
    return reviewed
  }

  /// Starts its settings over, in a format. Nil is the envelope.
  mutating func choose(_ format: LibrarySettings?, under conventions: Conventions) {
    field = FieldPolicy(name: field.name)
    field.sensitivity = kind.sensitivity
    field.library = format
    if format != nil { field.bind = .unbound }
    model = format == nil ? conventions.modelLines(forEnvelopeIn: suspect.column) : []
    let isTestedForEmpty = table.indexes.contains {
      $0.testsOnlyForEmpty(column, bracketsQuote: table.dialect.bracketsQuote)
    }
    // Other libraries seal the empty string, and fail on one that is bare.
    if format == nil, isTestedForEmpty || suspect.isOftenEmpty || suspect.column.defaultsToEmpty {
      field.empty = .keep
    }
    blocker =
      conventions.objection(toEncrypting: column, in: table.name) ?? objectionToName ?? objectionToValues
      ?? conventions.objection(toIndexesOf: column, in: table, format: format)
    if search != .none && blocker == nil { keepSearchable(under: conventions) }
  }

  /// The steps under which values are equal that its indexes, or its type, find equal.
  var normalization: [BlindIndex.Normalization] {
    let terms = table.indexes.filter(\.isValid).flatMap(\.terms).filter { $0.column == column }
    let unique = table.indexes.filter { $0.isValid && $0.isUnique }.flatMap(\.terms).filter { $0.column == column }
    let steps = (unique.isEmpty ? terms : unique).compactMap(\.needs).uniqued()
    return steps.isEmpty && unique.isEmpty && suspect.column.ignoresCase ? [.casefold] : steps
  }

  private mutating func keepSearchable(under conventions: Conventions) {
    if field.library?.format.canBeDeterministic == true {
      field.library?.isDeterministic = true
      return
    }
    let objection = conventions.objection(toIndexing: field, in: table)
    // Core Data's application can search what it has fetched, and a token with no index may never be searched.
    let isOptional = search == .token || (search == .indexed && field.library == nil)
    if objection != nil && isOptional { return }
    field.lookup = FieldPolicy.Lookup(normalize: normalization)
    blocker = objection
  }

  private var objectionToValues: Finding? {
    guard suspect.isPartlySealed else { return nil }
    return Finding(
      .alreadyEncrypted, table.name, column, "has some values that the application encrypts itself",
      remedy: "have it encrypt the other secrets too; or list the field with a `when` that chooses those")
  }

  private var objectionToName: Finding? {
    // To a policy, two spellings of one letter are the same name.
    let isAmbiguous = table.columns.count { $0.name == column } > 1
    let isUnspellable = [column, table.name.description].contains {
      $0.allSatisfy(\.isWhitespace) || $0.quotedForYAML.utf8.count > 1000
    }
    guard isAmbiguous || isUnspellable else { return nil }
    return Finding(.columnConflict, table.name, column, "has a name that a policy cannot hold", remedy: "rename it")
  }
}

extension TableColumn {
  /// A document or an array, which nobody searches as a whole.
  fileprivate var isCompound: Bool { [.json, .textArray, .numberArray, .booleanArray].contains(type.encoding) }
}
