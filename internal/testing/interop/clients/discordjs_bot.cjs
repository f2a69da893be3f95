// A discord.js bot. README.md says what it does.
const { createHash } = require("node:crypto");
const { Client, Events, GatewayIntentBits: Intent, Partials } = require("discord.js");

const { BOT_TOKEN, API_ROOT, WAKE, SIGN = "" } = process.env;
const client = new Client({
  intents: [Intent.Guilds, Intent.GuildMembers, Intent.GuildMessages, Intent.DirectMessages, Intent.MessageContent],
  partials: [Partials.Channel],
  rest: { api: `${API_ROOT}/api` },
});

/**
 * @param {import("discord.js").Message} message
 * @returns {boolean}
 */
function wakes(message) {
  const me = message.client.user;
  if (WAKE === "always" || !message.inGuild()) return true;
  return WAKE === "typed" ? message.content.includes(`${me}`) : message.mentions.has(me);
}

/**
 * @param {import("discord.js").Message} message
 * @returns {Promise<void>}
 */
async function answer(message) {
  let content = `${SIGN}re: ${message.content}`;
  const file = message.attachments.first();
  if (file) {
    console.log(`fetching ${file.url}`);
    const download = await fetch(file.url);
    content = createHash("sha256").update(Buffer.from(await download.arrayBuffer())).digest("hex");
  }
  const files = message.content.includes("upload") ? [Buffer.alloc(3 << 20)] : [];
  await message.reply({ content, files });
}

let answering = Promise.resolve();
client.on(Events.MessageCreate, (message) => {
  if (message.author.id === message.client.user.id) return;
  console.log(`heard ${message.content}`);
  if (wakes(message)) answering = answering.then(() => answer(message)).catch(console.log);
});

client.on(Events.InteractionCreate, async (interaction) => {
  if (interaction.isButton()) await interaction.reply(`${SIGN}pressed ${interaction.customId}`);
  if (!interaction.isChatInputCommand()) return;
  const members = await interaction.guild?.members.fetch();
  await interaction.reply(`${SIGN}${members?.size} members`);
});

client.on(Events.ShardError, console.log);
client.once(Events.ClientReady, () => console.log("connected"));
process.once("SIGTERM", () => client.destroy().then(() => process.exit()));
client.login(BOT_TOKEN);
