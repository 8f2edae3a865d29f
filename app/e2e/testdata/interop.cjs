// Uses the relay at argv[2] through nostr-tools alone, and prints "done".
const assert = require('node:assert/strict')
const { finalizeEvent, generateSecretKey, getPublicKey, verifyEvent, nip11, nip17, nip98 } = require('nostr-tools')
const nip29 = require('nostr-tools/nip29')
const { Relay, useWebSocketImplementation } = require('nostr-tools/relay')

useWebSocketImplementation(require('ws'))
const url = process.argv[2]

async function member() {
  const key = generateSecretKey()
  const sign = template => finalizeEvent(template, key)
  const relay = new Relay(url)
  await new Promise((resolve, reject) => {
    relay.onauth = async template => {
      setImmediate(() => relay.auth(sign).then(resolve, reject)) // joins the login that is under way
      return sign(template)
    }
    relay.connect().catch(reject)
  })
  const publish = async (kind, content, ...tags) => {
    const event = sign({ kind, content, tags, created_at: Math.floor(Date.now() / 1000) })
    await relay.publish(event)
    return event
  }
  // The library drops an event whose signature is bad, or that does not match the filter.
  const read = filter => new Promise((resolve, reject) => {
    const events = []
    const sub = relay.subscribe([filter], {
      onevent: event => events.push(event),
      oneose: () => { resolve(events); sub.close() },
      onclose: reason => reject(new Error(reason)),
    })
  })
  return { key, pubkey: getPublicKey(key), sign, relay, publish, read }
}

async function main() {
  const info = await nip11.fetchRelayInformation(url)
  assert.ok(info.supported_nips.includes(29))
  const [ana, ben] = [await member(), await member()]

  const id = require('node:crypto').randomUUID(), h = ['h', id]
  await ana.publish(9007, '', h, ['name', 'general'], ['visibility', 'private'])
  await assert.rejects(ben.publish(9, 'let me in', h), /restricted: not a channel member/)
  await ana.publish(9000, '', h, ['p', ben.pubkey])
  const [metadata] = await ben.read({ kinds: [39000], '#d': [id] })
  assert.equal(metadata.pubkey, info.self)
  assert.equal(nip29.parseGroupMetadataEvent(metadata).name, 'general')
  const [members] = await ben.read({ kinds: [39002], '#d': [id] })
  assert.deepEqual(nip29.parseGroupMembersEvent(members).map(m => m.pubkey).sort(), [ana.pubkey, ben.pubkey].sort())

  const text = 'zebra <&> "\\ \u0000\u0001\b\f\u007f \u2028 日本語 👩‍👩‍👧'
  const heard = await new Promise((resolve, reject) => ben.relay.subscribe([{ kinds: [9], '#h': [id] }], {
    onevent: resolve,
    oneose: () => ana.publish(9, text, h).catch(reject),
  }))
  assert.equal(heard.content, text)
  await ben.publish(7, '+', ['e', heard.id])
  assert.deepEqual((await ben.read({ kinds: [9], search: 'zebra' })).map(e => e.id), [heard.id])
  assert.equal(await ana.relay.count([{ kinds: [7, 9], '#h': [id] }], {}), 2)

  const query = url.replace('ws', 'http') + '/query', filters = [{ kinds: [9], '#h': [id], top_level: true }]
  const headers = { Authorization: await nip98.getToken(query, 'POST', ben.sign, true, filters) }
  const page = await (await fetch(query, { method: 'POST', headers, body: JSON.stringify(filters) })).json()
  assert.deepEqual(page.map(e => [e.kind, verifyEvent(e)]), [[9, true], [39006, true]])

  await ana.relay.publish(nip17.wrapEvent(ana.key, { publicKey: ben.pubkey }, 'between us'))
  const [wrap] = await ben.read({ kinds: [1059], '#p': [ben.pubkey] })
  assert.equal(nip17.unwrapEvent(wrap, ben.key).content, 'between us')
  await assert.rejects(ana.read({ kinds: [1059], '#p': [ben.pubkey] }), /p-gated/)

  await ana.publish(5, '', ['e', heard.id])
  assert.deepEqual(await ben.read({ ids: [heard.id] }), [])
}

main().then(() => { console.log('done'); process.exit(0) }, error => { console.error(error); process.exit(1) })
