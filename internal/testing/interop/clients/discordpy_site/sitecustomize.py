"""Points discord.py at the URL in GATEBOT_DISCORD_URL. Put this file's folder on PYTHONPATH."""

import os

if root := os.environ.get("GATEBOT_DISCORD_URL"):
    import discord
    import yarl

    discord.http.Route.BASE = f"{root}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws{root.removeprefix('http')}/gateway")
