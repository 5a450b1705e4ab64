import FieldCrypto
import MigrationPolicy

extension ProtectedTable {
  /// The entry of a policy that asks for just what is recorded. A table's `when` is part of each field's.
  package func policyEntry(named name: String) throws -> TablePolicy {
    let listed = try fields.map { field in
      var policy = FieldPolicy(name: Located(field.column))
      policy.bind = field.bind
      policy.foreign = field.foreign
      policy.member = field.member?.name
      policy.recordContext = field.member?.context
      policy.tier = KeyTier(named: field.tier)
      policy.lookup = field.lookup
      policy.into = field.twin.map { Located($0) }
      policy.library = field.library?.settings
      policy.paths = try (field.paths ?? []).map(JSONPath.init)
      policy.when = field.condition.map { Located($0) }
      policy.pad = field.pad.map(FieldPolicy.Pad.multiple)
      if field.keepsEmpty == true { policy.empty = .keep }
      if edits.contains(where: { $0.kind == .dropCheck && $0.fields.contains(field.column) }) { policy.checks = .drop }
      if field.context != "\(self.name.name).\(field.column)" { policy.context = Located(field.context) }
      return policy
    }
    var entry = TablePolicy(name: Located(name), fields: listed)
    entry.keyPer = ownerColumn.map { Located($0) }
    entry.versionColumn = versionColumn.map { Located($0) }
    entry.isGuarded = isGuarded
    return entry
  }
}
