/// Something that advice can tell its reader to do.
package enum Operation: String, CaseIterable, Sendable {
  case decrypt, finalize, keygen, plan, prepare, rollback, rotate, run, status, verify
  case initialize = "init"
  case keysAdd = "keys add"
  case keysExport = "keys export"
  case keysInit = "keys init"
  case keysList = "keys list"
  case keysPasswd = "keys passwd"
  case keysRecover = "keys recover"
  case keysRemove = "keys remove"
}
