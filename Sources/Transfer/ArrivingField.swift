import FieldCrypto
import MigrationEngine
import StoreAPI

/// One field of an export: where its cells are, and how it differs from the database's.
struct ArrivingField {
  /// What a stored value turns out to hold.
  struct Reading {
    /// What a rollback would leave in its place.
    var restored: Value?
    var isSealed = false
    var isLocked = false
    var hasPlaintext = false
  }

  /// As the database has it.
  let record: ProtectedField
  /// These are the export's cells.
  let stored: Int
  let besideTwin: Int?
  private let rowKey: [Int]
  /// False if its plaintext may be what the policy leaves out.
  let isDue: Bool
  /// The type that a rollback restores, if that is not the source's.
  let newType: ColumnType?
  /// Whether a value has to be opened to know that `newType` keeps it.
  let needsCheck: Bool
  let spelling: BooleanSpelling?
  /// Whether the export's blind indexes are those that the database would compute.
  let keepsIndex: Bool
  /// Whether the source has only the twin, while here a NULL beside a twin would pass for an erasure.
  let looksErased: Bool
  /// Nil if a library's own key was not given.
  private let format: (any ValueFormat)?

  /// Nil if the export does not have the field.
  init?(_ field: ProtectedField, from source: TableMatch, during context: ImportContext) throws {
    guard let stored = source.cell(field.storedColumn), let original = source.record[field: field.column] else {
      return nil
    }
    record = field
    self.stored = stored
    besideTwin = field.twin == nil ? nil : source.cell(field.column)
    rowKey = field.rowKey.compactMap(source.cell)
    looksErased = field.followsPlaintext && !original.followsPlaintext
    isDue = original.isListed && (original.condition == nil || !source.record.progress.isValidated)

    let was = original.originalType
    let isSameType = context.isSameEngine && SQLText.folded(was.sql) == SQLText.folded(field.originalType.sql)
    let isDropped = field.plaintext == .dropped
    newType = isSameType || isDropped ? nil : field.originalType
    needsCheck = newType?.changesNoValue(of: was) == false
    // With no column left to go by, the other engine has the say, and SQLite has no booleans.
    let isForSQLite = isDropped && !context.isSameEngine && field.library == nil
    spelling = BooleanSpelling(from: was.encoding, to: isForSQLite ? .number : field.originalType.encoding)
    keepsIndex =
      context.keys.keepsIndexes && original.lookup == field.lookup && source.cell(original.indexColumn) != nil
      && spelling == nil

    let keyring = context.vault.addingLibraryKeys(to: context.keyring)
    format = field.isUnderMainKey ? try field.makeFormat(keyring: keyring) : try? field.makeFormat(keyring: keyring)
  }

  /// The cell that checks a value against `newType`. A search finds only the very text that was sealed.
  var probe: Destination.Column? {
    let isSearched = record.lookup != nil || record.library?.settings.isDeterministic == true
    return newType.map {
      Destination.Column(TableColumn(name: record.column, type: $0), keeping: isSearched ? .spelling : .value)
    }
  }

  func read(_ row: [Value?], of owner: OwnerID?) throws -> Reading {
    guard let value = row[stored] else { return Reading() }
    var bytes: [UInt8] = []
    switch try format?.open(value, in: context(of: row, owner), into: &bytes) {
    case .sealed(let type): return Reading(restored: Value(type, bytes[...]), isSealed: true)
    case .misplaced(let type), .partlyReadable(let type, _): return Reading(restored: Value(type, bytes[...]))
    case .partlySealed(let type): return Reading(restored: Value(type, bytes[...]), hasPlaintext: true)
    case .plaintext, .malformed: return Reading(restored: record.twin == nil ? value : nil, hasPlaintext: true)
    case .nothingToSeal: return Reading(restored: value)
    case .unavailable(let absence): return Reading(isLocked: absence == .locked)
    case .partlyUnavailable(let absence): return Reading(isLocked: absence == .locked, hasPlaintext: true)
    case nil: return Reading(isLocked: true)
    case .damaged, .foreign, .sealedNull: return Reading()
    }
  }

  /// Gives a boolean the spelling that a plain column would get, sealed if it was. False if that cannot be done.
  func respell(_ row: inout [Value?], _ reading: inout Reading, of owner: OwnerID?) throws -> Bool {
    guard let spelling else { return true }
    if let besideTwin { row[besideTwin] = row[besideTwin].map(spelling.applied) }
    guard let old = reading.restored else { return !reading.isLocked }
    let new = spelling.applied(to: old)
    if new == old { return true }
    reading.restored = new
    if reading.hasPlaintext {
      row[stored] = new
      return true
    }
    // Sealing a misplaced value again would make it pass for this row's.
    guard reading.isSealed, let format, format.canSeal(new) else { return false }
    var bytes: [UInt8] = []
    do {
      let type = try format.seal(new, in: context(of: row, owner), into: &bytes)
      row[stored] = Value(type, bytes[...])
      return true
    } catch CryptoError.missingKey {
      return false
    }
  }

  private func context(of row: [Value?], _ owner: OwnerID?) -> RowContext {
    RowContext(values: rowKey.map { row[$0] }, owner: owner)
  }
}
