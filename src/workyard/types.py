"""What `Client` takes, returns and raises. With `Client`, this is all of the Python that is public."""

from workyard.agents.layouts import Layout
from workyard.agents.notes import Note, NoteText
from workyard.agents.pins import Pin
from workyard.agents.roster import Agent
from workyard.agents.studio import AgentAssignees, AgentChange, NewAgent, NewAgents
from workyard.agents.templates import AgentTemplate
from workyard.cards.apps import AppChoice, OpenApp
from workyard.cards.calls import AppCall, NewAppCall
from workyard.cards.listing import OfferedCard, OfferedWidget, WidgetsAndCards
from workyard.cards.resources import AppResourceChoice, AppResourcePart
from workyard.cards.results import AppResult
from workyard.client.tolerance import Unknown, UnknownEvent
from workyard.cluster.listing import ServerProcess
from workyard.computer.engines.terms import EngineModel
from workyard.computer.remote.report import AllowedFolder, ComputerReport
from workyard.computers.codes import PairingCode, PairingConfirmation, PairingPreview
from workyard.computers.listing import ComputerChange, ComputerDetails
from workyard.computers.naming import ComputerBrief
from workyard.conversations.cleaning import CleaningReport
from workyard.conversations.composing.completing import PathMatch
from workyard.conversations.composing.inbox import (
    MessageOrder,
    MessageQueue,
    QueuedMessage,
    QueuedMessageChange,
)
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.composing.polishing import PolishedDraft, RoughDraft
from workyard.conversations.composing.uploads import Upload
from workyard.conversations.context import ConversationContext, NewGoal, NewSummaryTerms
from workyard.conversations.decisions import Decision, DecisionAnswer
from workyard.conversations.delegation.delegates import Delegate
from workyard.conversations.deleting import DeletedConversation, DeletionPreview
from workyard.conversations.equipping.capabilities import (
    Capabilities,
    PermissionRow,
    ToolsChange,
    ToolSourcePick,
)
from workyard.conversations.equipping.equipment import ToolRow, ToolSource
from workyard.conversations.equipping.granting import GrantNote, Grants, NewGrants
from workyard.conversations.equipping.setup_context import SetupContext, SetupPart, SetupTool
from workyard.conversations.forks.forking import Fork, NewFork
from workyard.conversations.forks.rewinding import RewindRequest
from workyard.conversations.health import HealthCheck, HealthRequest
from workyard.conversations.listing import Conversation, ConversationPage, EventPage
from workyard.conversations.metering.gauges import UsageGrew, WindowsRead
from workyard.conversations.metering.limiting import (
    NewSpendingLimits,
    PersonSpending,
    ProjectSpending,
    Spending,
)
from workyard.conversations.metering.spending import SpendingLimits, Spent, UsageTotal
from workyard.conversations.metering.usage import AgentUsage, UsageLine, UsageReport
from workyard.conversations.metering.windows import WindowCrossing, WindowReading
from workyard.conversations.options import Options
from workyard.conversations.presenting import ConversationPreview, ConversationSetup, Presentation
from workyard.conversations.rules import NewRule, StoredRule
from workyard.conversations.starting import NewConversation
from workyard.conversations.stream import Appended, Changed, Drafted, Gone, Heartbeat, Notice, Ready
from workyard.conversations.talk import ConversationChange
from workyard.conversations.upkeep import ShortenedContext, SummaryRequest, Undo, UndoRequest
from workyard.engines.checking import EngineCheck
from workyard.engines.listing import EngineDetails, EngineStatus
from workyard.engines.signing import EngineSignIn
from workyard.errors import Conflict, InvalidInput, NotFound, NotSignedIn, TooLarge, TooOften, WorkyardError
from workyard.events import (
    AttachmentsRefused,
    CallRequested,
    ChangesRecorded,
    ChangesUndone,
    CheckoutNamed,
    ContextCompacted,
    ContextOverflowed,
    ContextSummarized,
    ConversationStarted,
    DecisionAnswered,
    DecisionExpired,
    DecisionRequested,
    DelegateReported,
    DelegateStarted,
    EnginePrompted,
    Event,
    GoalSet,
    InitScriptDue,
    InstructionsLoaded,
    LoopNoticed,
    MessageEdited,
    MessageSent,
    MessageWithdrawn,
    ModelReplied,
    ModelRetried,
    QueueReordered,
    ResumeRequested,
    SandboxReported,
    SettingsChanged,
    StopRequested,
    ToolFinished,
    ToolProgressed,
    ToolStarted,
    TurnEnded,
    TurnInterrupted,
    TurnResumed,
    TurnStarted,
    TurnSteered,
    WorkspaceAwaited,
)
from workyard.history.browsing import ConversationTally, HistoryEntry, HistoryPage
from workyard.history.searching import SnippetPiece
from workyard.hosting.keys import CreatedHostedKey, HostedKey, HostedKeyLog, NewHostedKey
from workyard.hosting.selection import HostedTool, HostedToolsChange
from workyard.instance.picking import ModelCheck, ModelOptions
from workyard.instance.platform import Platform, PlatformChange
from workyard.instance.providers import ModelOption, NewProvider, Provider, ProviderChange
from workyard.instance.search import NewSearchProvider, SearchProvider, WebSearch, WebSearchCheck
from workyard.instance.setup import ProviderKind
from workyard.mcp.importing import McpConfig, McpImport
from workyard.mcp.listing import McpPromptArgument, McpTool
from workyard.mcp.offers import McpPrompt, McpPromptChoice, McpResource, McpResourceChoice, RenderedPrompt
from workyard.mcp.records import McpServer
from workyard.mcp.servers import McpServerChange, NewMcpServer
from workyard.mcp.signing_in import McpCallback, McpSignIn, NewMcpSignIn
from workyard.mcp.spec import McpOAuthClient, McpServerSpec
from workyard.models.facts import LongContext, ModelFacts, Price
from workyard.operations import Blob
from workyard.packages.copies import PackageOrigin
from workyard.packages.listing import AgentPackage, PackageContribution, PackageContributions, ProjectPackage
from workyard.packages.managing import NewPackage, PackageChange, PackageInstall
from workyard.ports.opening import ForwardLink, NewForward, Port
from workyard.projects.accounts import ResetLink, ResetRequest
from workyard.projects.audit import AuditEntry, AuditPage
from workyard.projects.directory import Me, MeChange, NewProject, Project, ProjectChange
from workyard.projects.invitations import CreatedInvitation, Invitation, LinkToken, NewInvitation
from workyard.projects.members import MemberChange, Membership
from workyard.projects.network import NetworkList
from workyard.projects.people import Person
from workyard.projects.tokens import CreatedToken, NewToken, Token
from workyard.runs.announcing.posting import WebhookAttempt
from workyard.runs.announcing.setup import CreatedWebhook, NewWebhook, ProjectWebhook, Webhook
from workyard.runs.assigning.enqueuing import RunChoices
from workyard.runs.assigning.planning import NewRun, RunPlan
from workyard.runs.control import RunChange, RunQueueChange
from workyard.runs.evidence import RunReport
from workyard.runs.listing import Run, RunPage, RunQueue
from workyard.runs.profiles.keeping import NewRunProfile, RunProfileChange, RunProfiles
from workyard.runs.profiles.records import RunProfile, RunProfileSettings
from workyard.runs.reviewing.changes import DiffHunk, DiffLine, FileDiff, RunChanges, RunFile
from workyard.runs.reviewing.comments import CommentText, NewComment
from workyard.runs.reviewing.flags import ReviewFlag
from workyard.runs.reviewing.rejecting import ChangePart
from workyard.runs.reviewing.review import Rejection, ReviewComment, RunReview
from workyard.runs.reviewing.work import FileVersion, RunWork, WorkFile
from workyard.runs.settings import RunSettings
from workyard.skills.fields import SkillText
from workyard.skills.listed import Skill
from workyard.skills.records import WrittenSkill
from workyard.skills.writing import SkillChange
from workyard.surfaces.shapes import Artifact, ArtifactTable, Canvas, CanvasDocument, CanvasPlacement
from workyard.surfaces.showing import SurfaceReport
from workyard.tasks.links import NewTaskLink
from workyard.tasks.listing import TaskPage
from workyard.tasks.records import NewTask, Task, TaskAttachment, TaskLink, TaskSummary
from workyard.tasks.writing import TaskChange
from workyard.terminals.opening import NewTerminal
from workyard.terminals.shells import Terminal
from workyard.tools.widgets import DockEntry, PackageCard, PackageWidget
from workyard.values.changes import Changes, DatedSpan, FileChange, Span
from workyard.values.content import (
    Attached,
    Call,
    Image,
    LoadedSkill,
    SentFile,
    Text,
    Thinking,
    Usage,
    UsageWindow,
)
from workyard.values.details import (
    Assumption,
    CommandRecord,
    DelegateReport,
    Evidence,
    FileDetails,
    GitRecord,
    JobDetails,
    McpResult,
    Opening,
    QueuedRun,
    Surfaces,
    Todo,
    Todos,
    WorkflowReport,
)
from workyard.values.subjects import (
    ActSubject,
    CommandSubject,
    Fact,
    FileSubject,
    HostSubject,
    McpCall,
    Question,
    WorkflowOutline,
    WorkflowProposal,
)
from workyard.values.terms import (
    Access,
    Budget,
    Delegation,
    Enforcement,
    GitTerms,
    ModelChoice,
    Requester,
    Rule,
    SummaryTerms,
    Verdict,
)
from workyard.workflows.calendar import Calendar, CalendarBlock, CalendarSlot
from workyard.workflows.firings import Firing
from workyard.workflows.hooks import WorkflowSecret
from workyard.workflows.listing import FiringPage, TriggerPreview, TriggerTrial
from workyard.workflows.proposing import NewWorkflow, WorkflowChange
from workyard.workflows.records import Workflow
from workyard.workflows.triggers import CronTrigger, IntervalTrigger, OnceTrigger, WebhookTrigger
from workyard.workspaces.choosing import HostFolder, NewWorkspace
from workyard.workspaces.files import FileEntry, FileList
from workyard.workspaces.git.tokens import GitToken, NewGitToken
from workyard.workspaces.pinning import WorkspaceFile
from workyard.workspaces.records import Workspace

__all__ = [
    "Access",
    "ActSubject",
    "Agent",
    "AgentAssignees",
    "AgentChange",
    "AgentPackage",
    "AgentTemplate",
    "AgentUsage",
    "AllowedFolder",
    "AppCall",
    "AppChoice",
    "AppResourceChoice",
    "AppResourcePart",
    "AppResult",
    "Appended",
    "Artifact",
    "ArtifactTable",
    "Assumption",
    "Attached",
    "AttachmentsRefused",
    "AuditEntry",
    "AuditPage",
    "Blob",
    "Budget",
    "Calendar",
    "CalendarBlock",
    "CalendarSlot",
    "Call",
    "CallRequested",
    "Canvas",
    "CanvasDocument",
    "CanvasPlacement",
    "Capabilities",
    "ChangePart",
    "Changed",
    "Changes",
    "ChangesRecorded",
    "ChangesUndone",
    "CheckoutNamed",
    "CleaningReport",
    "CommandRecord",
    "CommandSubject",
    "CommentText",
    "ComputerBrief",
    "ComputerChange",
    "ComputerDetails",
    "ComputerReport",
    "Conflict",
    "ContextCompacted",
    "ContextOverflowed",
    "ContextSummarized",
    "Conversation",
    "ConversationChange",
    "ConversationContext",
    "ConversationPage",
    "ConversationPreview",
    "ConversationSetup",
    "ConversationStarted",
    "ConversationTally",
    "CreatedHostedKey",
    "CreatedInvitation",
    "CreatedToken",
    "CreatedWebhook",
    "CronTrigger",
    "DatedSpan",
    "Decision",
    "DecisionAnswer",
    "DecisionAnswered",
    "DecisionExpired",
    "DecisionRequested",
    "Delegate",
    "DelegateReport",
    "DelegateReported",
    "DelegateStarted",
    "Delegation",
    "DeletedConversation",
    "DeletionPreview",
    "DiffHunk",
    "DiffLine",
    "DockEntry",
    "Drafted",
    "Enforcement",
    "EngineCheck",
    "EngineDetails",
    "EngineModel",
    "EnginePrompted",
    "EngineSignIn",
    "EngineStatus",
    "Event",
    "EventPage",
    "Evidence",
    "Fact",
    "FileChange",
    "FileDetails",
    "FileDiff",
    "FileEntry",
    "FileList",
    "FileSubject",
    "FileVersion",
    "Firing",
    "FiringPage",
    "Fork",
    "ForwardLink",
    "GitRecord",
    "GitTerms",
    "GitToken",
    "GoalSet",
    "Gone",
    "GrantNote",
    "Grants",
    "HealthCheck",
    "HealthRequest",
    "Heartbeat",
    "HistoryEntry",
    "HistoryPage",
    "HostFolder",
    "HostSubject",
    "HostedKey",
    "HostedKeyLog",
    "HostedTool",
    "HostedToolsChange",
    "Image",
    "InitScriptDue",
    "InstructionsLoaded",
    "IntervalTrigger",
    "InvalidInput",
    "Invitation",
    "JobDetails",
    "Layout",
    "LinkToken",
    "LoadedSkill",
    "LongContext",
    "LoopNoticed",
    "McpCall",
    "McpCallback",
    "McpConfig",
    "McpImport",
    "McpOAuthClient",
    "McpPrompt",
    "McpPromptArgument",
    "McpPromptChoice",
    "McpResource",
    "McpResourceChoice",
    "McpResult",
    "McpServer",
    "McpServerChange",
    "McpServerSpec",
    "McpSignIn",
    "McpTool",
    "Me",
    "MeChange",
    "MemberChange",
    "Membership",
    "MessageEdited",
    "MessageOrder",
    "MessageQueue",
    "MessageSent",
    "MessageWithdrawn",
    "ModelCheck",
    "ModelChoice",
    "ModelFacts",
    "ModelOption",
    "ModelOptions",
    "ModelReplied",
    "ModelRetried",
    "NetworkList",
    "NewAgent",
    "NewAgents",
    "NewAppCall",
    "NewComment",
    "NewConversation",
    "NewFork",
    "NewForward",
    "NewGitToken",
    "NewGoal",
    "NewGrants",
    "NewHostedKey",
    "NewInvitation",
    "NewMcpServer",
    "NewMcpSignIn",
    "NewMessage",
    "NewPackage",
    "NewProject",
    "NewProvider",
    "NewRule",
    "NewRun",
    "NewRunProfile",
    "NewSearchProvider",
    "NewSpendingLimits",
    "NewSummaryTerms",
    "NewTask",
    "NewTaskLink",
    "NewTerminal",
    "NewToken",
    "NewWebhook",
    "NewWorkflow",
    "NewWorkspace",
    "NotFound",
    "NotSignedIn",
    "Note",
    "NoteText",
    "Notice",
    "OfferedCard",
    "OfferedWidget",
    "OnceTrigger",
    "OpenApp",
    "Opening",
    "Options",
    "PackageCard",
    "PackageChange",
    "PackageContribution",
    "PackageContributions",
    "PackageInstall",
    "PackageOrigin",
    "PackageWidget",
    "PairingCode",
    "PairingConfirmation",
    "PairingPreview",
    "PathMatch",
    "PermissionRow",
    "Person",
    "PersonSpending",
    "Pin",
    "Platform",
    "PlatformChange",
    "PolishedDraft",
    "Port",
    "Presentation",
    "Price",
    "Project",
    "ProjectChange",
    "ProjectPackage",
    "ProjectSpending",
    "ProjectWebhook",
    "Provider",
    "ProviderChange",
    "ProviderKind",
    "Question",
    "QueueReordered",
    "QueuedMessage",
    "QueuedMessageChange",
    "QueuedRun",
    "Ready",
    "Rejection",
    "RenderedPrompt",
    "Requester",
    "ResetLink",
    "ResetRequest",
    "ResumeRequested",
    "ReviewComment",
    "ReviewFlag",
    "RewindRequest",
    "RoughDraft",
    "Rule",
    "Run",
    "RunChange",
    "RunChanges",
    "RunChoices",
    "RunFile",
    "RunPage",
    "RunPlan",
    "RunProfile",
    "RunProfileChange",
    "RunProfileSettings",
    "RunProfiles",
    "RunQueue",
    "RunQueueChange",
    "RunReport",
    "RunReview",
    "RunSettings",
    "RunWork",
    "SandboxReported",
    "SearchProvider",
    "SentFile",
    "ServerProcess",
    "SettingsChanged",
    "SetupContext",
    "SetupPart",
    "SetupTool",
    "ShortenedContext",
    "Skill",
    "SkillChange",
    "SkillText",
    "SnippetPiece",
    "Span",
    "Spending",
    "SpendingLimits",
    "Spent",
    "StopRequested",
    "StoredRule",
    "SummaryRequest",
    "SummaryTerms",
    "SurfaceReport",
    "Surfaces",
    "Task",
    "TaskAttachment",
    "TaskChange",
    "TaskLink",
    "TaskPage",
    "TaskSummary",
    "Terminal",
    "Text",
    "Thinking",
    "Todo",
    "Todos",
    "Token",
    "TooLarge",
    "TooOften",
    "ToolFinished",
    "ToolProgressed",
    "ToolRow",
    "ToolSource",
    "ToolSourcePick",
    "ToolStarted",
    "ToolsChange",
    "TriggerPreview",
    "TriggerTrial",
    "TurnEnded",
    "TurnInterrupted",
    "TurnResumed",
    "TurnStarted",
    "TurnSteered",
    "Undo",
    "UndoRequest",
    "Unknown",
    "UnknownEvent",
    "Upload",
    "Usage",
    "UsageGrew",
    "UsageLine",
    "UsageReport",
    "UsageTotal",
    "UsageWindow",
    "Verdict",
    "WebSearch",
    "WebSearchCheck",
    "Webhook",
    "WebhookAttempt",
    "WebhookTrigger",
    "WidgetsAndCards",
    "WindowCrossing",
    "WindowReading",
    "WindowsRead",
    "WorkFile",
    "Workflow",
    "WorkflowChange",
    "WorkflowOutline",
    "WorkflowProposal",
    "WorkflowReport",
    "WorkflowSecret",
    "Workspace",
    "WorkspaceAwaited",
    "WorkspaceFile",
    "WorkyardError",
    "WrittenSkill",
]
