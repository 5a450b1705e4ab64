import FieldCrypto
import MigrationEngine
import OwnerKeys
import StoreAPI
import Wording

/// Decides which of an export's rows of `user_keys` the database lacks, a page at a time.
final class OwnerKeyIntake {
  private static let pageSize = 1000

  /// Those whose key was destroyed here after the export was made. It does not come back.
  private(set) var forgottenOwners: Set<OwnerID> = []
  /// Those whose key the main key opens in the export, and no longer does here.
  private(set) var handedOver: Set<OwnerID> = []
  let hadKeys: Bool
  private let table: OwnerKeyTable
  private let keys: ImportKeys
  private let keyring: ExportKeyring
  private let ledger: Ledger
  private let erased: Set<KeyID>
  /// Those whose key no main key opens here.
  private var locked: Set<OwnerID> = []
  private let erasedOwners: ErasedOwners
  private var pending: [WrappedOwnerKey] = []

  /// `owner` is set for an owner's file.
  init(
    into table: OwnerKeyTable, of owner: OwnerID?, keys: ImportKeys, keyring: ExportKeyring, ownKeyring: (any Keyring)?,
    ledger: Ledger, owners: KeyPerOwner
  ) throws {
    self.table = table
    self.keys = keys
    self.keyring = keyring
    self.ledger = ledger
    let erasures = try ledger.all(Erasure.self)
    erased = Set(erasures.map(\.id))
    erasedOwners = try ErasedOwners(erasures, keyring: ownKeyring)
    hadKeys = try table.count() > 0
    guard hadKeys else { return }
    func note(_ row: WrappedOwnerKey) { if row.mainKeyID == nil { locked.insert(row.ownerID) } }
    if let owner { try table.row(of: owner.description).map(note) } else { try owners.forEachKey(note) }
  }

  /// Whether `admitPlaintext` could object to anything.
  var mindsPlaintext: Bool { !erased.isEmpty || !locked.isEmpty }

  var destination: Destination {
    let columns = OwnerKeyColumns.all.compactMap { table.catalog[column: $0] }.map {
      Destination.Column($0, keeping: $0.name == "user_id" ? .spelling : $0.name.hasSuffix("_at") ? .nothing : .value)
    }
    return Destination(table.catalog, columns: columns, key: [0])
  }

  var warnings: [Finding] {
    let forgotten = Finding(
      .ownersSkipped,
      "the export has \(forgottenOwners.count.counting("key")) that this database has destroyed; their values stay unreadable",
      remedy: "delete those rows, and every export that is older than the erasure")
    return forgottenOwners.isEmpty ? [] : [forgotten]
  }

  func take(_ row: WrappedOwnerKey, adding add: ([Value?]) throws -> Void) throws {
    if row.allKeyIDs.contains(where: erased.contains) {
      forgottenOwners.insert(row.ownerID)
      row.allKeyIDs.forEach(erasedOwners.explain)
      return
    }
    keyring.add(row)
    pending.append(row)
    if pending.count == Self.pageSize { try flush(adding: add) }
  }

  /// A row that is there with the same key stays, however it has been wrapped or replaced since.
  func flush(adding add: ([Value?]) throws -> Void) throws {
    if pending.isEmpty { return }
    let found = hadKeys ? try table.rows(.owners(pending.map(\.owner))) : []
    let present = Dictionary(found.map { ($0.ownerID, $0) }) { first, _ in first }
    for row in pending {
      guard let other = present[row.ownerID] else {
        try erasedOwners.noteNewKey(of: row.ownerID)
        try add(table.catalog.cells(of: keys.rewrapped(row)))
        continue
      }
      guard other == row || row.keyID.map(other.allKeyIDs.contains) == true else {
        throw MigrationError(
          .failed, "\(table.catalog.name), row \(row.ownerID): that owner has another key here",
          hint: "a key is never overwritten; import into a database in which this owner has none")
      }
      if row.mainKeyID != nil && other.mainKeyID == nil { handedOver.insert(row.ownerID) }
    }
    pending.removeAll()
  }

  /// A key that is alive here is not marked as destroyed.
  func take(_ erasure: Erasure) throws {
    erasedOwners.explain(erasure.id)
    if try erased.contains(erasure.id) || (hadKeys && table.count(.key(erasure.id)) > 0) { return }
    try ledger.add(erasure)
  }

  /// Refuses a field's plaintext that would undo an erasure or a handover. `isDue` says that a run would have sealed it.
  func admitPlaintext(of owner: OwnerID, isDue: Bool, at place: () -> String) throws {
    var finding: String { "\(place()): the export has plaintext of owner \(owner)" }
    if forgottenOwners.contains(owner) { throw ErasedOwners.refusal("\(finding), whose key was destroyed here") }
    let isKeyless = !keyring.hasKey(of: owner)
    if locked.contains(owner) && isDue && (isKeyless || handedOver.contains(owner)) {
      throw MigrationError(
        .failed, "\(finding), whose key has been handed over here",
        hint: "no run could encrypt it; load the file into another database, `run` and `finalize` "
          + "there, and export that")
    }
    try erasedOwners.notePlaintext(of: owner, isKeyless: isKeyless, isDue: isDue) { finding }
  }

  func finish() throws { try erasedOwners.finish() }
}
