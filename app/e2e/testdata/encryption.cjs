// Opens the backup on standard input, and the gift wrap with its key. Answers with one of each.
const { getEventHash, nip17 } = require('nostr-tools')
const nip49 = require('nostr-tools/nip49')

const { Wrap, Backup } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
const key = nip49.decrypt(Backup, 'pässword')
const rumor = nip17.unwrapEvent(Wrap, key)
console.log(JSON.stringify({
  Wrap: nip17.wrapEvent(key, { publicKey: rumor.pubkey }, getEventHash(rumor) + ' ' + rumor.content),
  Backup: nip49.encrypt(key, 'another', 8),
}))
