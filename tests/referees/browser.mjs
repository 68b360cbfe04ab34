// The installed Chromium, for the referees that look at our own pages.

import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const NAMES = "chromium chromium-browser google-chrome-stable google-chrome microsoft-edge";
const installed = () => execSync(`for name in ${NAMES}; do command -v $name && break; done`).toString().trim();

export const launch = () => chromium.launch({ executablePath: process.env.CHATBOT_BROWSER || installed() });
