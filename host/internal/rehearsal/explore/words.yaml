# What the explorer knows of English interfaces. Words are compared by their stems.

ignored: [a, an, the, my, our, your, their, his, her, its, it, to, of, for, in, on, at, by, with, from, and, or, as, is, be, has, have, been, was, i, me, you, we, this, that, some, one]

# These say little of which goal it is, so they count for less.
vague: [create, new, add, make, open, start, write, place, get, go, find, see, view, show, read, edit, change, update, set, use]

synonyms:
  - [buy, order, purchase, checkout, check out, cart, basket, bag, pay, payment]
  - &sign_up [sign up, signup, register, registration, join, enrol, enroll, get started, create account, create an account, need an account]
  - &sign_in [sign in, signin, log in, login, log on]
  - &sign_out [sign out, signout, log out, logout, log off]
  - [create, new, add, make, open, start, write, compose]
  - [edit, change, update, modify, rename, set]
  - [find, search, browse, explore, look up]
  - [settings, preferences, profile, account, options]
  - [repository, repo]
  - [organisation, organization, org, team, workspace]
  - [issue, ticket, bug]
  - [contact, support, help, feedback, message]
  - [subscribe, subscription, plan, pricing, upgrade, billing]
  - [book, reserve, reservation, appointment, schedule]
  - [invite, invitation, member, collaborator]
  - [post, article, publish, story]
  - [comment, reply]
  - [forgot, recover, reset]
  - [delete, remove, destroy, erase, trash]
  - [download, export]
  - [upload, import]

sign_up: *sign_up
sign_in: *sign_in

# A control with one of these is left alone, unless the goal has one from the same row.
harmful:
  - *sign_out
  - [delete, remove, destroy, erase, trash, discard, purge, wipe, clear, empty]
  - [deactivate, disable, suspend, ban, block, terminate, close account, close my account]
  - [cancel, refund, unsubscribe, revoke, leave]
  - [reset, regenerate]
  - [archive, transfer]

onward: [continue, next, next step, proceed, submit, confirm, finish, save, send, apply, accept, agree, verify, activate, ok, yes]
homeward: [back, previous, return, home, homepage, cancel, close, done, skip, continue shopping, start over, again, refresh, reload, logo]
# What these do cannot be seen on the page.
unseen: [copy, print, share, refresh, reload]
searching: [search, filter, q, query]
mailed: [inbox, check your email, check your mail, we sent, we have sent, been sent, we emailed, we ve sent]
consenting: [agree, accept, terms, consent, confirm]
prompting: [select, choose, pick, none]

# The first row that fits a field gives its value: by autocomplete, else by type, else by label or name.
# A row with no value leaves an optional field empty. {{unique}} differs in each pursuit.
fields:
  - {words: [coupon, promo, voucher, discount, referral, gift card]}
  - {kind: email, autocomplete: [email], types: [email], words: [email, e mail], value: "robin{{unique}}@example.com"}
  - {kind: password, autocomplete: [new-password, current-password], types: [password], value: "Tr4il-map-Quince!"}
  - {autocomplete: [cc-csc], words: [cvc, cvv, security code], value: "123"}
  - {autocomplete: [postal-code], words: [zip, postcode, postal], value: "94107"}
  - {kind: code, autocomplete: [one-time-code], words: [code, otp, passcode, pin], value: "123456"}
  - {autocomplete: [username, nickname], words: [username, user name, handle, login], value: "robin{{unique}}"}
  - {autocomplete: [given-name], words: [first name, given name], value: Robin}
  - {autocomplete: [family-name], words: [last name, family name, surname], value: Example}
  - {autocomplete: [name, cc-name], words: [full name, your name, name on card, cardholder], value: Robin Example}
  - {autocomplete: [cc-number], words: [card number], value: "4242424242424242"}
  - {autocomplete: [cc-exp], words: [expiry, expiration], value: "12/39"}
  - {autocomplete: [cc-exp-month], value: "12"}
  - {autocomplete: [cc-exp-year], value: "2039"}
  - {autocomplete: [tel, tel-national], types: [tel], words: [phone, mobile, telephone], value: "2025550142"}
  - {autocomplete: [url], types: [url], words: [url, website], value: "https://example.com/"}
  - {autocomplete: [street-address, address-line1], words: [street, address], value: 12 Example Street}
  - {autocomplete: [address-level2], words: [city, town], value: Springfield}
  - {autocomplete: [address-level1], words: [state, province], value: CA}
  - {autocomplete: [country, country-name], words: [country], value: US}
  - {autocomplete: [organization], words: [company], value: Example Ltd}
  - {autocomplete: [bday], words: [birth, birthday], value: "1990-04-12"}
  - {types: [date], value: "2039-04-12"}
  - {types: [time], value: "10:30"}
  - {types: [datetime-local], value: "2039-04-12T10:30"}
  - {types: [month], value: "2039-04"}
  - {types: [week], value: "2039-W15"}
  - {words: [age], value: "35"}
  - {types: [number], words: [quantity, amount, price], value: "1"}
  - {words: [description, message, comment, body, note, content], value: A few words to try this out.}
  - {words: [name, title, subject, slug], value: "trial{{unique}}"}

# With all the words above, these are what may be shown of a page that could hold production's rows.
plain: [
  about, action, activity, admin, all, api, app, article, auth, avatar, blog, branch, button, calendar, category, catalog, catalogue, chat, check,
  commit, customer, dashboard, detail, docs, document, draft, event, faq, feed, file, folder, follow, form, gallery, group, history, image, index, info,
  invoice, item, key, label, language, later, legal, like, link, list, load, manage, me, menu, more, news, "no", notification, now, overview,
  password, people, photo, policy, preview, privacy, product, project, pull, receipt, release, report, request, result, review, role, security, session,
  shipping, shop, sort, star, status, step, store, summary, tag, task, thanks, theme, toggle, token, try, up, user, watch, welcome, wiki, wishlist]
