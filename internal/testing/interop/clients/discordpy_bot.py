"""A discord.py bot. README.md says what it does."""

import asyncio
import hashlib
import io
import os

import discord
import yarl

SIGN = os.environ.get("SIGN", "")

# discord.py has no setting for these.
root = os.environ["API_ROOT"]
discord.http.Route.BASE = f"{root}/api/v10"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws{root.removeprefix('http')}/gateway")

intents = discord.Intents.default()
intents.message_content = intents.members = True
client = discord.Client(intents=intents, activity=discord.Game("tests"))
answering = asyncio.Lock()


def wakes(message: discord.Message, me: discord.ClientUser) -> bool:
    wake = os.environ["WAKE"]
    if wake == "always" or message.guild is None:
        return True
    return me.mention in message.content if wake == "typed" else me.mentioned_in(message)


async def answer(message: discord.Message) -> None:
    content = f"{SIGN}re: {message.content}"
    for file in message.attachments:
        print(f"fetching {file.url}")
        content = hashlib.sha256(await file.read()).hexdigest()
    files = [discord.File(io.BytesIO(bytes(3 << 20)), "zeros.bin")] if "upload" in message.content else []
    await message.reply(content, files=files)


@client.event
async def on_message(message: discord.Message) -> None:
    if client.user is None or message.author == client.user:
        return
    print(f"heard {message.content}")
    if wakes(message, client.user):
        async with answering:
            await answer(message)


@client.event
async def on_interaction(interaction: discord.Interaction) -> None:
    if interaction.data and (button := interaction.data.get("custom_id")):
        await interaction.response.send_message(f"{SIGN}pressed {button}")
    elif interaction.guild is not None:
        await interaction.response.send_message(f"{SIGN}{len(await interaction.guild.chunk())} members")


@client.event
async def on_ready() -> None:
    print("connected")


client.run(os.environ["BOT_TOKEN"])
